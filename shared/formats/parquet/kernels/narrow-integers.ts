import { Arena } from './arena.ts';

interface Narrowed {
  /** They last until the next page is opened. */
  readonly bytes: Uint8Array;
  readonly min: number;
  readonly max: number;
}

/**
 * The low `size` bytes of each of one or more integers, and their true bounds. Undefined if one needs
 * more than 32 bits.
 */
export function narrowIntegers(
  integers: ArrayBufferView,
  count: number,
  width: 4 | 8,
  size: 1 | 2 | 4,
): Narrowed | undefined {
  const arena = Arena.for(integers, count * size);
  const from = arena.hold(integers);
  const end = from + count * width;
  // The kernel takes four at a time, so the first value pads the last four.
  const padded = arena.bytesAt(from, (count + 3) * width);
  for (let extra = 0; extra < 3; extra++) padded.copyWithin((count + extra) * width, 0, width);
  const to = arena.reserve(count * size);
  const bounds = arena.reserve(32);
  if (arena.kernels[`narrow${width}to${size}`](from, end, to, bounds) !== 0) return undefined;
  const lanes = arena.wordsAt(bounds, 8);
  return {
    bytes: arena.bytesAt(to, count * size),
    min: Math.min(...lanes),
    max: Math.max(...lanes),
  };
}
