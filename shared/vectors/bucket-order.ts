// A counting sort of rows on the top bits of their hashes.

import { BUCKET_BITS, BUCKETS } from '../task/routing.ts';
import { kernel } from '../wasm/assemble.ts';
import { i32, type Operand, repeatWhile } from '../wasm/instructions.ts';
import { sitesOf } from '../wasm/sites.ts';

const SHIFT = 32 - BUCKET_BITS;
/** Fewer do not repay a kernel. */
const MIN_KERNEL_ROWS = 4096;

const element = (array: Operand, index: Operand) => i32.add(array, i32.shl(index, 2));

/** The same as the loops below. */
function sortRows() {
  return kernel((declare, hashes, rows, starts, order) => {
    const [row, counter, place] = [declare(), declare(), declare()];
    const findCounter = counter.set(
      element(starts, i32.shr(i32.load(element(hashes, row)), SHIFT)),
    );
    return [
      repeatWhile(i32.lt(row, rows), () => [
        findCounter,
        i32.store(counter, i32.add(i32.load(counter), 1)),
        row.add(1),
      ]),
      counter.set(starts),
      repeatWhile(i32.lt(counter, element(starts, BUCKETS)), () => [
        i32.store(counter, i32.add(i32.load(counter), i32.load(counter, 4)), 4),
        counter.add(4),
      ]),
      repeatWhile(row, () => [
        row.add(-1),
        findCounter,
        place.set(i32.sub(i32.load(counter), 1)),
        i32.store(counter, place),
        i32.store(element(order, place), row),
      ]),
      0,
    ];
  });
}

const siteOf = sitesOf(() => ({ sortRows: sortRows() }));

/** Lists the rows by bucket in `order`, and where each bucket starts, then the end, in `starts`. */
export function orderByBucket(hashes: Int32Array, starts: Int32Array, order: Int32Array): void {
  const rows = hashes.length;
  starts.fill(0);
  const site = rows >= MIN_KERNEL_ROWS ? siteOf(hashes) : undefined;
  if (site && [hashes, starts, order].every((array) => site.holds(array))) {
    site.kernels.sortRows(hashes.byteOffset, rows, starts.byteOffset, order.byteOffset);
    return;
  }
  for (let row = 0; row < rows; row++) starts[hashes[row] >>> SHIFT]++;
  for (let bucket = 1; bucket <= BUCKETS; bucket++) starts[bucket] += starts[bucket - 1];
  // Filling each bucket from its end leaves its counter at its start.
  for (let row = rows - 1; row >= 0; row--) order[--starts[hashes[row] >>> SHIFT]] = row;
}
