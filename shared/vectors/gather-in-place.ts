// A gather within the pool, in WebAssembly. Its loop is so short that many cache misses overlap.

import { ROOM_BYTES } from '../memory/annex.ts';
import { copyBytes } from '../memory/copy-bytes.ts';
import { kernel } from '../wasm/assemble.ts';
import { type Code, i32, i64, repeatWhile, v128 } from '../wasm/instructions.ts';
import { sitesOf } from '../wasm/sites.ts';

/** Fewer do not repay the call. */
const MIN_ROWS = 128;
const INDEX_BYTES = Int32Array.BYTES_PER_ELEMENT;
const LARGEST_BYTES = 16;
const LOT_ROWS = Math.floor(ROOM_BYTES / 2 / LARGEST_BYTES);
const GATHERED = LOT_ROWS * INDEX_BYTES;

type Load = (address: Code) => Code;
type Store = (address: Code, value: Code) => Code;

function gatherOf(size: number, load: Load, store: Store) {
  return kernel((_, values, stride, indexes, last, out) => [
    repeatWhile(i32.lt(indexes, last), () => [
      store(out, load(i32.add(values, i32.mul(i32.load(indexes), stride)))),
      indexes.add(INDEX_BYTES),
      out.add(size),
    ]),
    0,
  ]);
}

const siteOf = sitesOf<string>(() => ({
  of1: gatherOf(1, i32.load8, i32.store8),
  of2: gatherOf(2, i32.load16, i32.store16),
  of4: gatherOf(4, i32.load, i32.store),
  of8: gatherOf(8, i64.load, i64.store),
  of16: gatherOf(16, v128.load, v128.store),
}));

const KERNEL_OF_SIZE = new Map([1, 2, 4, 8, 16].map((size) => [size, `of${size}`]));

/** Where a row's value lies: `size` bytes at `skip + row * stride`. */
interface Field {
  readonly size: number;
  readonly stride?: number;
  readonly skip?: number;
}

/** Copies values to consecutive rows from `at`. False if it has left them alone. */
export function gatherInPlace(
  from: ArrayBufferView,
  { size, stride = size, skip = 0 }: Field,
  { indexes, rows }: { readonly indexes: Int32Array; readonly rows: number },
  to: ArrayBufferView,
  at: number,
): boolean {
  const name = KERNEL_OF_SIZE.get(size);
  if (rows < MIN_ROWS || !name || !(from.buffer instanceof SharedArrayBuffer)) return false;
  const site = siteOf(from);
  if (!site.holds(from)) return false;
  const isDirect = site.holds(to);
  for (let first = 0; first < rows; first += LOT_ROWS) {
    const count = Math.min(LOT_ROWS, rows - first);
    const lot = site.reach(indexes, first, count, 0);
    const byteOffset = (at + first) * size;
    const out = isDirect ? to.byteOffset + byteOffset : site.room + GATHERED;
    site.kernels[name](from.byteOffset + skip, stride, lot, lot + count * INDEX_BYTES, out);
    if (!isDirect) copyBytes(new Uint8Array(site.bytes.buffer, out, count * size), to, byteOffset);
  }
  return true;
}
