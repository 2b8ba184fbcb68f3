import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { Arena } from './kernels/arena.ts';
import type { RowRanges } from './row-ranges.ts';

/** Where PLAIN values lie that each follow their length. */
function byteRangesOf(plain: Uint8Array, ranges: RowRanges): RowRanges {
  const view = viewOf(plain);
  const offsets = new Int32Array(ranges.length);
  for (let at = 0, value = 0, offset = 0; at < ranges.length; at++) {
    for (const end = ranges[at]; value < end; value++) offset += 4 + view.getUint32(offset, true);
    expectValid(offset <= plain.length, 'a text longer than its page');
    offsets[at] = offset;
  }
  return offsets;
}

/** The PLAIN values in the ranges, each of `width` bytes or, if that is 0, after its length. */
export function keepPlain(plain: Uint8Array, width: number, ranges: RowRanges): Uint8Array {
  if (width === 0) return keepPlain(plain, 1, byteRangesOf(plain, ranges));
  expectValid(ranges[ranges.length - 1] * width <= plain.length, 'too few values');
  const arena = Arena.for(plain, ranges.byteLength + plain.length);
  const values = arena.hold(plain);
  const first = arena.hold(ranges);
  const to = arena.reserve(plain.length);
  const length = arena.kernels.joinRanges(values, width, first, first + ranges.byteLength, to);
  return arena.bytesAt(to, length);
}
