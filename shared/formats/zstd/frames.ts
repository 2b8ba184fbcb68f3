// The headers of Zstandard's frames and blocks (RFC 8878).

import { viewOf } from '../data-view.ts';

export const MAGIC = 0xfd2f_b528;
export const MAX_BLOCK_BYTES = 128 * 1024;
export const BLOCK_HEADER_BYTES = 3;
const BLOCK = { raw: 0, repeat: 1, compressed: 2 };

/** Sixteen magic numbers mark a frame that holds no data. Its size follows. */
export function isSkippable(magic: number): boolean {
  return magic >>> 4 === 0x184d_2a5;
}

/** From the byte after the magic number. The header is what lies between it and the first block. */
export function frameLayout(descriptor: number) {
  const isOneSegment = (descriptor & 0x20) !== 0;
  const sizeBytes = [Number(isOneSegment), 2, 4, 8][descriptor >> 6];
  const dictionaryBytes = [0, 1, 2, 4][descriptor & 3];
  const headerBytes = Number(!isOneSegment) + dictionaryBytes + sizeBytes;
  return { isOneSegment, sizeBytes, headerBytes, checksumBytes: descriptor & 4 };
}

/** `size` is what the block gives, unless it is compressed. */
export function blockLayout(header: number) {
  const [kind, size] = [(header >> 1) & 3, header >> 3];
  return {
    isLast: (header & 1) === 1,
    isCompressed: kind === BLOCK.compressed,
    size,
    storedBytes: kind === BLOCK.repeat ? 1 : size,
  };
}

/** How many bytes some frames can give, by the headers of their blocks. */
export function zstdBounds(input: Uint8Array): { least: number; most: number } {
  const view = viewOf(input);
  const bounds = { least: 0, most: 0 };
  for (let at = 0; at < input.length; ) {
    const magic = view.getUint32(at, true);
    if (isSkippable(magic)) {
      at += 8 + view.getUint32(at + 4, true);
      continue;
    }
    if (magic !== MAGIC) throw new Error('not a frame');
    const { headerBytes, checksumBytes } = frameLayout(view.getUint8(at + 4));
    at += 5 + headerBytes;
    for (let isLast = false; !isLast; ) {
      const block = blockLayout(view.getUint16(at, true) | (view.getUint8(at + 2) << 16));
      isLast = block.isLast;
      bounds.least += block.isCompressed ? 0 : block.size;
      bounds.most += block.isCompressed ? MAX_BLOCK_BYTES : block.size;
      at += BLOCK_HEADER_BYTES + block.storedBytes;
    }
    at += checksumBytes;
  }
  return bounds;
}
