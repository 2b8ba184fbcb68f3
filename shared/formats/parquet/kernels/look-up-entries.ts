import { copyBytes } from '../../../memory/copy-bytes.ts';
import { Arena } from './arena.ts';

const isSize = (bytes: number) => bytes === 1 || bytes === 2 || bytes === 4 || bytes === 8;

/**
 * Fills `out` with the dictionary's entries for codes that have been checked. False if it has left
 * that to the caller: the dictionary is copied for each page, which a large one would not repay.
 */
export function lookUpEntries(
  dictionary: ArrayBufferView,
  codes: Int32Array,
  out: ArrayBufferView,
) {
  const size = out.byteLength / codes.length;
  if (!isSize(size) || dictionary.byteLength > out.byteLength) return false;
  const arena = Arena.for(codes, dictionary.byteLength + out.byteLength);
  const from = arena.hold(codes);
  // The kernel takes four at a time.
  arena.wordsAt(from + codes.byteLength, 3).fill(0);
  const [entries, to] = [arena.hold(dictionary), arena.reserve(out.byteLength)];
  arena.kernels[`lookUp${size}`](from, from + codes.byteLength, entries, to);
  copyBytes(arena.bytesAt(to, out.byteLength), out);
  return true;
}
