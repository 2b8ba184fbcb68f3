import { asInt32, BLOCK_ROWS, forEachBlock } from './blocks.ts';
import {
  combineHashes,
  hashFloat64,
  hashInt32,
  hashInt53,
  hashInt64,
  hashInt128,
  hashInterval,
  NULL_HASH,
} from './hash.ts';
import { hashTexts } from './spans.ts';
import type { FixedClass, TextVector, ValueArray, Vector } from './vector.ts';

type Kernel = (values: ValueArray, rows: number, hashes: Int32Array) => void;

const hashSmallIntegers: Kernel = (values, rows, hashes) => {
  const integers = asInt32(values);
  for (let row = 0; row < rows; row++) hashes[row] = hashInt32(integers[row]);
};

const KERNELS: Readonly<Record<FixedClass, Kernel>> = {
  int8: hashSmallIntegers,
  int16: hashSmallIntegers,
  int32: hashSmallIntegers,
  int53(values, rows, hashes) {
    for (let row = 0; row < rows; row++) hashes[row] = hashInt53(values[row]);
  },
  int64(limbs, rows, hashes) {
    for (let row = 0; row < rows; row++) {
      hashes[row] = hashInt64(limbs[row * 2], limbs[row * 2 + 1]);
    }
  },
  int128(limbs, rows, hashes) {
    for (let row = 0, at = 0; row < rows; row++, at += 4) {
      hashes[row] = hashInt128(limbs[at], limbs[at + 1], limbs[at + 2], limbs[at + 3]);
    }
  },
  float64(values, rows, hashes) {
    for (let row = 0; row < rows; row++) hashes[row] = hashFloat64(values[row]);
  },
  interval(parts, rows, hashes) {
    for (let row = 0, at = 0; row < rows; row++, at += 3) {
      hashes[row] = hashInterval(parts[at], parts[at + 1], parts[at + 2]);
    }
  },
};

const keyHashes = new Int32Array(BLOCK_ROWS);
const spans = new Int32Array(2 * BLOCK_ROWS);

/** Gives each row the hash that compiled code gives its keys. There is at least one key. */
export function hashRows(keys: readonly Vector[], rows: number, hashes: Int32Array): void {
  for (const [position, key] of keys.entries()) {
    forEachBlock(key, rows, (block, count, firstRow) => {
      const target = hashes.subarray(firstRow);
      hashBlock(block, count, position === 0 ? target : keyHashes);
      if (position > 0) foldHashes(keyHashes, count, target);
    });
  }
}

function hashBlock(block: Vector, rows: number, hashes: Int32Array): void {
  if (block.class === 'text') hashEntries(block, rows, hashes);
  else KERNELS[block.class](block.values, rows, hashes);
  if (block.validity) hashNulls(block.validity, rows, hashes);
}

function hashEntries(
  { bytes, offsets, codes }: TextVector,
  rows: number,
  hashes: Int32Array,
): void {
  for (let row = 0; row < rows; row++) {
    const entry = codes === null ? row : codes[row];
    spans[2 * row] = offsets[entry];
    spans[2 * row + 1] = offsets[entry + 1];
  }
  hashTexts({ bytes, spans }, rows, hashes);
}

function hashNulls(validity: Uint8Array, rows: number, hashes: Int32Array): void {
  for (let row = 0; row < rows; row++) {
    if (validity[row] === 0) hashes[row] = NULL_HASH;
  }
}

function foldHashes(next: Int32Array, rows: number, hashes: Int32Array): void {
  for (let row = 0; row < rows; row++) hashes[row] = combineHashes(hashes[row], next[row]);
}
