import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';

const MAGIC = 0xfd2f_b528;
/** Any of the sixteen magic numbers of a frame that is to be skipped, shifted by four bits. */
const SKIPPABLE = 0x184d_2a5;
const MAX_BLOCK_BYTES = 128 * 1024;
const BLOCK = { raw: 0, repeat: 1, compressed: 2 };

function frameHeaderBytes(descriptor: number): number {
  const isOneSegment = (descriptor >> 5) & 1;
  const sizeBytes = [isOneSegment, 2, 4, 8][descriptor >> 6];
  const dictionaryBytes = [0, 1, 2, 4][descriptor & 3];
  return 5 + (1 - isOneSegment) + dictionaryBytes + sizeBytes;
}

/** How many bytes Zstandard frames can give, by the headers of their blocks. */
export function zstdBounds(input: Uint8Array): { least: number; most: number } {
  const view = viewOf(input);
  const bounds = { least: 0, most: 0 };
  for (let at = 0; at < input.length; ) {
    const magic = view.getUint32(at, true);
    if (magic >>> 4 === SKIPPABLE) {
      at += 8 + view.getUint32(at + 4, true);
      continue;
    }
    expectValid(magic === MAGIC, 'not a frame');
    const descriptor = view.getUint8(at + 4);
    at += frameHeaderBytes(descriptor);
    for (let isLast = 0; !isLast; ) {
      const header = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
      const [kind, size] = [(header >> 1) & 3, header >> 3];
      isLast = header & 1;
      bounds.least += kind === BLOCK.compressed ? 0 : size;
      bounds.most += kind === BLOCK.compressed ? MAX_BLOCK_BYTES : size;
      at += 3 + (kind === BLOCK.repeat ? 1 : size);
    }
    const hasChecksum = descriptor & 4;
    if (hasChecksum) at += 4;
  }
  return bounds;
}
