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
