// The least and greatest of some integers in the pool, with SIMD.

import { kernel } from '../wasm/assemble.ts';
import { type Code, i16x8, i32, i32x4, repeatWhile, V128, v128 } from '../wasm/instructions.ts';
import { sitesOf } from '../wasm/sites.ts';
import type { ValueArray } from './vector.ts';

const LANES = 4;
/** Fewer do not repay the call. */
const MIN_ROWS = 256;

/** `four` widens as many values to lanes. It writes the lanes' least values, and then their greatest. */
function boundsOf(size: number, four: (address: Code) => Code) {
  return kernel((declare, at, last, out) => {
    const [least, greatest, values] = [declare(V128), declare(V128), declare(V128)];
    return [
      // The last four overlap those before them, unless the rows come out even.
      least.set(four(last)),
      greatest.set(least),
      repeatWhile(i32.lt(at, last), () => [
        values.set(four(at)),
        least.set(i32x4.min(least, values)),
        greatest.set(i32x4.max(greatest, values)),
        at.add(LANES * size),
      ]),
      v128.store(out, least),
      v128.store(out, greatest, 16),
      0,
    ];
  });
}

const siteOf = sitesOf<string>(() => ({
  of1: boundsOf(1, (address) => i32x4.widenLow(i16x8.load8(address))),
  of2: boundsOf(2, i32x4.load16),
  of4: boundsOf(4, v128.load),
}));

/** Undefined if it has left the values alone. */
export function boundsInPlace(values: ValueArray, rows: number) {
  const size = values.BYTES_PER_ELEMENT;
  if (rows < MIN_ROWS || size > 4 || !(values.buffer instanceof SharedArrayBuffer))
    return undefined;
  const site = siteOf(values);
  if (!site.holds(values)) return undefined;
  const { byteOffset } = values;
  site.kernels[`of${size}`](byteOffset, byteOffset + (rows - LANES) * size, site.room);
  const lanes = new Int32Array(site.bytes.buffer, site.room, 2 * LANES);
  return { min: Math.min(...lanes), max: Math.max(...lanes) };
}
