// Frames are walked here, so that the library gets a block at a time and no vast window.

import { createRequire } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../errors/message-of.ts';
import { PieceReader } from '../text/piece-reader.ts';
import {
  BLOCK_HEADER_BYTES,
  blockLayout,
  frameLayout,
  isSkippable,
  MAGIC,
  MAX_BLOCK_BYTES,
} from './frames.ts';

/** What the reference decoder allows unless it is told otherwise. */
const MAX_WINDOW_BYTES = 2 ** 27;

const require = createRequire(import.meta.url);

function check(holds: boolean, problem: string): void {
  if (!holds) throw Object.assign(new Error(problem), { code: 'ZSTD' });
}

async function take(input: PieceReader, length: number): Promise<Buffer> {
  await input.fill(length);
  check(input.length >= length, 'unexpected end of file');
  const bytes = Buffer.concat(input.peek(length));
  input.drop(length);
  return bytes;
}

async function* frameAfter(magic: Buffer, input: PieceReader): AsyncIterable<Uint8Array> {
  const [flags] = await take(input, 1);
  const { isOneSegment, sizeBytes, headerBytes, checksumBytes } = frameLayout(flags);
  const header = await take(input, headerBytes);
  const window = isOneSegment
    ? header.subarray(-sizeBytes).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (header[0] >> 3));
  check(window <= MAX_WINDOW_BYTES, 'its window is larger than 128 MiB');

  const { Decompress }: typeof import('fzstd') = require('fzstd');
  const output: Uint8Array[] = [];
  const decoder = new Decompress((piece) => output.push(piece));
  let parts = [magic, Uint8Array.of(flags), header];
  for (let isLast = false; !isLast; parts = []) {
    const blockHeader = await take(input, BLOCK_HEADER_BYTES);
    const block = blockLayout(blockHeader.readUIntLE(0, BLOCK_HEADER_BYTES));
    isLast = block.isLast;
    check(block.size <= MAX_BLOCK_BYTES, 'a block is too large');
    parts.push(blockHeader, await take(input, block.storedBytes + (isLast ? checksumBytes : 0)));
    try {
      decoder.push(Buffer.concat(parts), isLast);
    } catch (error) {
      check(false, messageOf(error));
    }
    yield* output.splice(0);
    await nextTurn();
  }
}

export async function* unzstd(pieces: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const input = new PieceReader(pieces);
  try {
    for (await input.fill(1); input.length > 0; await input.fill(1)) {
      const magic = await take(input, 4);
      if (isSkippable(magic.readUInt32LE())) {
        let left = (await take(input, 4)).readUInt32LE();
        while (left > 0) left -= (await take(input, Math.min(left, MAX_BLOCK_BYTES))).length;
      } else {
        check(magic.readUInt32LE() === MAGIC, 'no frame begins where one should');
        yield* frameAfter(magic, input);
      }
    }
  } finally {
    await input.close();
  }
}
