import { createRequire } from 'node:module';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { viewOf } from '../data-view.ts';
import { zstdBounds } from '../zstd/frames.ts';
import { decompressZstd } from '../zstd/native.ts';
import { expectValid, faultOf } from './corruption.ts';
import { Arena } from './kernels/arena.ts';
import { OVERRUN_BYTES } from './kernels/snappy.ts';

/** `size` is what the page header promises. */
type Decompress = (input: Uint8Array, size: number) => Uint8Array;

/** These formats cannot expand further, so a greater size is refused before it is allocated. */
const SNAPPY_MAX_RATIO = 22;
const LZ4_MAX_RATIO = 255;
const HADOOP_HEADER_BYTES = 8;
/** Zstandard's blocks do not tell their sizes, and may be this much emptier than their limit. */
const ZSTD_MAX_SLACK = { factor: 16, bytes: 128 * 2 ** 20 };

const require = createRequire(import.meta.url);
let lz4: typeof import('lz4-napi') | undefined;

function unsnappy(input: Uint8Array, size: number): Uint8Array {
  const reader = { view: viewOf(input), offset: 0 };
  const announced = readVarInt(reader);
  expectValid(announced === size && size <= input.length * SNAPPY_MAX_RATIO, 'a wrong size');
  const arena = Arena.for(input, size + OVERRUN_BYTES);
  const from = arena.hold(input);
  const to = arena.reserve(size);
  const filled = arena.kernels.unsnappy(from + reader.offset, from + input.length, to, to + size);
  expectValid(filled, 'an impossible element');
  return arena.bytesAt(to, size);
}

function unzstd(input: Uint8Array, size: number): Uint8Array {
  const { least, most } = zstdBounds(input);
  const limit = size * ZSTD_MAX_SLACK.factor + ZSTD_MAX_SLACK.bytes;
  expectValid(least <= size && size <= most && most <= limit, 'a wrong size');
  return decompressZstd(input);
}

function unlz4Block(input: Uint8Array, size: number): Uint8Array {
  expectValid(size <= input.length * LZ4_MAX_RATIO, 'a wrong size');
  // The library wants the size in front.
  const sized = Buffer.allocUnsafe(4 + input.length);
  sized.writeUInt32LE(size);
  sized.set(input, 4);
  lz4 ??= require('lz4-napi') as typeof import('lz4-napi');
  return lz4.uncompressSync(sized);
}

/** Writers put either Hadoop's frames or one bare block under the old codec's name. */
function unlz4(input: Uint8Array, size: number): Uint8Array {
  const view = viewOf(input);
  const frames: { block: Uint8Array; size: number }[] = [];
  let at = 0;
  while (at + HADOOP_HEADER_BYTES <= input.length) {
    const start = at + HADOOP_HEADER_BYTES;
    const end = start + view.getUint32(at + 4);
    if (end === start) break;
    frames.push({ block: input.subarray(start, end), size: view.getUint32(at) });
    at = end;
  }
  const framed = at === input.length && frames.reduce((sum, { size }) => sum + size, 0) === size;
  if (!framed) return unlz4Block(input, size);
  return Buffer.concat(frames.map((frame) => unlz4Block(frame.block, frame.size)));
}

const CODECS: Partial<Record<CompressionCodec, Decompress>> = {
  UNCOMPRESSED: (input) => input,
  SNAPPY: unsnappy,
  GZIP: (input, size) => gunzipSync(input, { maxOutputLength: size }),
  BROTLI: (input, size) => brotliDecompressSync(input, { maxOutputLength: size }),
  ZSTD: unzstd,
  LZ4: unlz4,
  LZ4_RAW: unlz4Block,
};

export function hasCodec(codec: CompressionCodec): boolean {
  return codec in CODECS;
}

export function decompress(codec: CompressionCodec, input: Uint8Array, size: number): Uint8Array {
  if (size === 0) return new Uint8Array(0);
  let output: Uint8Array | undefined;
  try {
    output = CODECS[codec]?.(input, size);
  } catch (error) {
    expectValid(false, `bad ${codec} data (${faultOf(error)})`);
  }
  expectValid(output?.length === size, 'a page of the wrong size');
  // Not a Buffer, so that the decoding loops see one kind of array.
  return new Uint8Array(output.buffer, output.byteOffset, size);
}
