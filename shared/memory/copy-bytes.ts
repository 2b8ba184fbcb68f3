/** The same memory, as bytes. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

/** Copies between arrays of any kinds, bit for bit. */
export function copyBytes(source: ArrayBufferView, target: ArrayBufferView, byteOffset = 0): void {
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  new Uint8Array(target.buffer, target.byteOffset, target.byteLength).set(bytes, byteOffset);
}
