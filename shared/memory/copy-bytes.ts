import { checkStopped } from '../errors/stop-check.ts';

/** The same memory, as bytes. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

/** From this size, `fill` repays its call. */
const MIN_NATIVE_BYTES = 1024;

/** Copies between separate arrays of any kinds, bit for bit. */
export function copyBytes(source: ArrayBufferView, target: ArrayBufferView, byteOffset = 0): void {
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (bytes.length < MIN_NATIVE_BYTES) {
    new Uint8Array(target.buffer, target.byteOffset, target.byteLength).set(bytes, byteOffset);
    return;
  }
  // This is a plain memcpy. On shared memory `set` goes word by word, or byte by byte if unaligned.
  bytesOf(target).fill(bytes, byteOffset, byteOffset + bytes.length);
}

/** A few milliseconds' work, even on pages that have yet to be touched. */
const PIECE_BYTES = 4 << 20;

/** `copyBytes` for an array of any size. */
export function copyInPieces(
  source: ArrayBufferView,
  target: ArrayBufferView,
  byteOffset = 0,
): void {
  for (let at = 0; at < source.byteLength; at += PIECE_BYTES) {
    if (at > 0) checkStopped();
    const length = Math.min(PIECE_BYTES, source.byteLength - at);
    copyBytes(
      new Uint8Array(source.buffer, source.byteOffset + at, length),
      target,
      byteOffset + at,
    );
  }
}

const ZEROS = new Uint8Array(MIN_NATIVE_BYTES);

/** Zeroes an array's elements up to `end`. On shared memory, its own `fill` goes one by one. */
export function zero(
  array: Uint8Array | Int8Array | Int16Array | Int32Array | Float64Array,
  end = array.length,
): void {
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = array;
  const bytes = Math.min(end, array.length) * BYTES_PER_ELEMENT;
  if (bytes < MIN_NATIVE_BYTES) array.fill(0, 0, end);
  else Buffer.from(buffer, byteOffset, bytes).fill(ZEROS);
}

export function zeroInPieces(array: ArrayBufferView, byteOffset: number): void {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let at = byteOffset; at < bytes.length; at += PIECE_BYTES) {
    if (at > byteOffset) checkStopped();
    zero(bytes.subarray(at, at + PIECE_BYTES));
  }
}
