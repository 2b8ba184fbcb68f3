import { intervalDays, intervalRest } from '../types/interval.ts';

// Equal values hash equally whatever their class. A row's hash is its first key's, folded with each
// further key's by `combineHashes`. Buckets take the top bits, and so do join tables, so that a
// bucket is one run of slots; group tables, which see one bucket at a time, take the low bits.

export const NULL_HASH = 0x2f0b4c47;

export const WORD_FACTOR = 0x9e3779b1 | 0;
export const STIRRING_FACTOR = 0x85ebca6b | 0;
export const LIMB_FACTOR = 0xc2b2ae35 | 0;
export const KEY_FACTOR = 0x2c1b3c6d;
/** Text at least this long is hashed in four lanes. */
export const HASH_BLOCK_BYTES = 16;

const float = new Float64Array(1);
const floatBits = new Int32Array(float.buffer);

export function hashInt32(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), WORD_FACTOR);
  hash = Math.imul(hash ^ (hash >>> 15), STIRRING_FACTOR);
  return hash ^ (hash >>> 16);
}

export function hashInt64(low: number, high: number): number {
  // The second term vanishes when `high` only extends the sign.
  return hashInt32(low ^ Math.imul(high ^ (low >> 31), LIMB_FACTOR));
}

export function hashInt53(value: number): number {
  return hashInt64(value | 0, Math.floor(value / 0x1_0000_0000) | 0);
}

export function hashInt128(limb0: number, limb1: number, limb2: number, limb3: number): number {
  const sign = limb1 >> 31;
  const excess = Math.imul(limb2 ^ sign, 0x27d4eb2f) ^ Math.imul(limb3 ^ sign, 0x165667b1);
  return hashInt64(limb0 ^ excess, limb1 ^ (limb0 >> 31) ^ ((limb0 ^ excess) >> 31));
}

export function hashFloat64(value: number): number {
  if (Number.isNaN(value)) return ~NULL_HASH;
  float[0] = value + 0;
  return hashInt64(floatBits[0], floatBits[1]);
}

/** Intervals are equal if their lengths are, with 30 days to a month and 24 hours to a day. */
export function hashInterval(months: number, days: number, micros: number): number {
  return combineHashes(
    hashInt53(intervalDays(months, days, micros)),
    hashInt53(intervalRest(micros)),
  );
}

export function wordsOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

function mixWord(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, WORD_FACTOR);
  return mixed ^ (mixed >>> 15);
}

function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** By bytes, words or blocks, as its length allows. The last may overlap the one before. */
export function hashText(bytes: Uint8Array, start: number, end: number): number {
  let hash = Math.imul(end - start, 0x01000193);
  if (end - start < 4) {
    for (let at = start; at < end; at++) hash = mixWord(hash, bytes[at]);
  } else if (end - start < HASH_BLOCK_BYTES) {
    for (let at = start; at < end; at += 4)
      hash = mixWord(hash, wordAt(bytes, Math.min(at, end - 4)));
  } else {
    const seed = hash;
    for (let offset = 0; offset < HASH_BLOCK_BYTES; offset += 4) {
      let lane = seed;
      for (let at = start; at < end; at += HASH_BLOCK_BYTES) {
        lane = mixWord(lane, wordAt(bytes, Math.min(at, end - HASH_BLOCK_BYTES) + offset));
      }
      hash = mixWord(hash, lane);
    }
  }
  return hashInt32(hash);
}

/** The same hash, and quicker. */
export function hashWords(words: DataView, start: number, end: number): number {
  let hash = Math.imul(end - start, 0x01000193);
  if (end - start >= HASH_BLOCK_BYTES) return hashBlocks(hash, words, start, end);
  if (end - start < 4) {
    for (let at = start; at < end; at++) hash = mixWord(hash, words.getUint8(at));
    return hashInt32(hash);
  }
  for (let at = start; at < end - 4; at += 4) hash = mixWord(hash, words.getInt32(at, true));
  return hashInt32(mixWord(hash, words.getInt32(end - 4, true)));
}

function hashBlocks(seed: number, words: DataView, start: number, end: number): number {
  let a = seed;
  let b = seed;
  let c = seed;
  let d = seed;
  for (let next = start; next < end; next += HASH_BLOCK_BYTES) {
    const at = Math.min(next, end - HASH_BLOCK_BYTES);
    a = mixWord(a, words.getInt32(at, true));
    b = mixWord(b, words.getInt32(at + 4, true));
    c = mixWord(c, words.getInt32(at + 8, true));
    d = mixWord(d, words.getInt32(at + 12, true));
  }
  return hashInt32(mixWord(mixWord(mixWord(mixWord(seed, a), b), c), d));
}

export function combineHashes(hash: number, next: number): number {
  return (Math.imul(hash, KEY_FACTOR) + next) | 0;
}
