// DELTA_BINARY_PACKED, the usual encoding of integers in version 2 files. hyparquet's decoder makes
// BigInts for each value, and misreads a first value of 33 bits, as unsigned columns can have.

import type { DataReader } from 'hyparquet';
import { readVarInt, readZigZagBigInt } from 'hyparquet/src/thrift.js';
import { expectValid } from './corruption.ts';
import { bitsAt, unpackBits } from './hybrid.ts';

const MAX_BLOCK_VALUES = 2 ** 20;

/** A signed varint, as its low and high 32 bits. */
function readLimbs(reader: DataReader): [number, number] {
  const value = readZigZagBigInt(reader);
  return [Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n))];
}

function unpackMiniblock(
  reader: DataReader,
  width: number,
  count: number,
  low: Int32Array,
  high: Int32Array,
): void {
  const { view, offset } = reader;
  expectValid(width <= 64, 'an impossible bit width');
  if (width <= 32) {
    unpackBits(view, offset, width, low, 0, count);
    for (let i = 0; i < count; i++) high[i] = 0;
    return;
  }
  for (let i = 0; i < count; i++) {
    low[i] = bitsAt(view, offset, i * width, 32);
    high[i] = bitsAt(view, offset, i * width + 32, width - 32);
  }
}

/** Fills `out` with values of one or two 32-bit limbs. Sums wrap, as the format says. */
export function decodeDeltas(reader: DataReader, limbs: 1 | 2, out: Int32Array): Int32Array {
  const blockValues = readVarInt(reader);
  const miniblocks = readVarInt(reader);
  const miniblockValues = blockValues / miniblocks;
  const sound = miniblocks > 0 && blockValues > 0 && blockValues <= MAX_BLOCK_VALUES;
  expectValid(sound && miniblockValues % 8 === 0, 'a bad delta header');
  expectValid(readVarInt(reader) * limbs >= out.length, 'too few values');
  const lows = new Int32Array(miniblockValues);
  const highs = new Int32Array(miniblockValues);
  let [low, high] = readLimbs(reader);
  out.set([low, high].slice(0, limbs));

  for (let at = limbs; at < out.length; ) {
    const [baseLow, baseHigh] = readLimbs(reader);
    const widthsAt = reader.offset;
    reader.offset += miniblocks;
    for (let miniblock = 0; miniblock < miniblocks && at < out.length; miniblock++) {
      const width = reader.view.getUint8(widthsAt + miniblock);
      const count = Math.min(miniblockValues, (out.length - at) / limbs);
      unpackMiniblock(reader, width, count, lows, highs);
      reader.offset += (miniblockValues * width) / 8;
      for (let i = 0; i < count; i++) {
        const sum = (low >>> 0) + (baseLow >>> 0) + (lows[i] >>> 0);
        low = sum | 0;
        high = (high + baseHigh + highs[i] + ((sum / 2 ** 32) | 0)) | 0;
        out[at++] = low;
        if (limbs === 2) out[at++] = high;
      }
    }
  }
  return out;
}
