// The hashes that sketches are made of. Stored sketches depend on them.

import { copyBytes } from '../memory/copy-bytes.ts';
import { BLOCK_ROWS } from '../vectors/blocks.ts';
import { hashRows } from '../vectors/hash-rows.ts';
import type { TextVector, Vector } from '../vectors/vector.ts';
import { kernel } from '../wasm/assemble.ts';
import { instancesOf } from '../wasm/instantiate.ts';
import { i32, repeatWhile } from '../wasm/instructions.ts';
import { stringHash } from '../wasm/string-hash.ts';

/** More text than this in one go gets a memory of its own. */
const USUAL_BYTES = 16 * 2 ** 20;
const SLACK_BYTES = 8;

/** Puts each string's hash in the place of its first offset, from address 0 to `end`. */
const hashStrings = kernel((declare, end, bytes) => {
  const [offset, start, length] = [declare(), declare(), declare()];
  const { compute, hash } = stringHash(declare, start, length);
  return [
    repeatWhile(i32.lt(offset, end), () => [
      start.set(i32.add(bytes, i32.load(offset))),
      length.set(i32.sub(i32.load(offset, 4), i32.load(offset))),
      ...compute,
      i32.store(offset, hash),
      offset.add(4),
    ]),
    0,
  ];
});

const instantiate = instancesOf(() => ({ hashStrings }));
let usual: ReturnType<typeof instantiate> | undefined;
const blockHashes = new Int32Array(BLOCK_ROWS);

function hashEntries({ bytes, offsets }: TextVector, count: number): Int32Array {
  const text = bytes.subarray(offsets[0], offsets[count]);
  const textAt = 4 * (count + 1);
  const size = textAt + text.length + SLACK_BYTES;
  usual ??= instantiate(USUAL_BYTES);
  const { kernels, buffer } = size <= USUAL_BYTES ? usual : instantiate(size);
  copyBytes(offsets.subarray(0, count + 1), new Uint8Array(buffer));
  copyBytes(text, new Uint8Array(buffer), textAt);
  kernels.hashStrings(4 * count, textAt - offsets[0]);
  return new Int32Array(buffer, 0, count);
}

/**
 * Gives a way to hash blocks of the vector, whose result is good until its next call. Equal values
 * hash equally whatever their class.
 */
export function blockHasher(
  vector: Vector,
  rows: number,
): (block: Vector, rows: number) => Int32Array {
  let lastCode = 0;
  if (vector.class === 'text' && vector.codes) {
    for (let row = 0; row < rows; row++) lastCode = Math.max(lastCode, vector.codes[row]);
  }
  let ofEntries: Int32Array | undefined;
  return (block, count) => {
    if (block.class !== 'text') {
      hashRows([block], count, blockHashes);
    } else if (block.codes) {
      ofEntries ??= hashEntries(block, lastCode + 1);
      for (let row = 0; row < count; row++) blockHashes[row] = ofEntries[block.codes[row]];
    } else {
      return hashEntries(block, count);
    }
    return blockHashes;
  };
}
