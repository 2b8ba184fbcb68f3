import { assert } from '../../../shared/errors/assert.ts';
import type { Allocator } from '../../../shared/memory/allocator.ts';
import { writeBetween } from '../../../shared/runtime/scalar/percentiles.ts';
import { inSteps, type Pausing } from '../../../shared/runtime/steps.ts';
import { countItems } from '../../../shared/types/nested-reader.ts';
import { NestedWriter } from '../../../shared/types/nested-writer.ts';
import type { SqlType } from '../../../shared/types/sql-type.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { writeItem } from '../../../shared/vectors/write-item.ts';
import { NO_SLOT } from './slots.ts';

/** The items of some rows' results. An item lies a share of the way between the values of two slots. */
export interface Picks {
  readonly validity: Uint8Array;
  /** By row, its first item, and then their number. */
  readonly firsts: Int32Array;
  readonly slotPairs: Float64Array;
  readonly shares: Float64Array;
}

/** With an item for each of a row's fractions, or one without them. */
export function* emptyPicks(
  rows: number,
  fractions: Vector | undefined,
  memory: Allocator,
): Pausing<Picks> {
  const itemsOf = (row: number) => {
    if (fractions?.class !== 'text') return 1;
    const { validity, bytes, offsets, codes } = fractions;
    return validity?.[row] === 0 ? 0 : countItems(bytes, offsets[codes ? codes[row] : row]);
  };
  const firsts = memory.allocate(Int32Array, rows + 1);
  firsts[0] = 0;
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) firsts[row + 1] = firsts[row] + itemsOf(row);
  });
  return {
    validity: memory.allocate(Uint8Array, rows),
    firsts,
    slotPairs: memory.allocate(Float64Array, 2 * firsts[rows]).fill(NO_SLOT),
    shares: memory.allocate(Float64Array, firsts[rows]),
  };
}

/** `values` has a row for each of the `slotPairs`. */
export function* listsOfPicks(
  type: SqlType,
  { validity, firsts, slotPairs, shares }: Picks,
  values: Vector,
  memory: Allocator,
): Pausing<Vector> {
  assert(type.kind === 'list', 'percentiles and modes come in lists');
  const [out, pair] = [new NestedWriter(), new NestedWriter()];
  const write = (item: number) => {
    if (slotPairs[2 * item] === NO_SLOT) return out.writeNull();
    if (slotPairs[2 * item] === slotPairs[2 * item + 1]) {
      return writeItem(out, values, 2 * item, type.element);
    }
    pair.length = 0;
    writeItem(pair, values, 2 * item, type.element);
    const second = pair.length;
    writeItem(pair, values, 2 * item + 1, type.element);
    writeBetween(out, pair.bytes, 0, second, shares[item]);
  };
  const offsets = memory.allocate(Int32Array, validity.length + 1);
  offsets[0] = 0;
  yield* inSteps(validity.length, (from, to) => {
    for (let row = from; row < to; row++) {
      if (validity[row] === 1) {
        out.open();
        for (let item = firsts[row]; item < firsts[row + 1]; item++) write(item);
        out.close();
      }
      offsets[row + 1] = out.length;
    }
  });
  const bytes = memory.allocate(Uint8Array, out.length);
  bytes.set(out.bytes.subarray(0, out.length));
  return { class: 'text', validity, bytes, offsets, codes: null };
}
