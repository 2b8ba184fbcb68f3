// A slab ends in an annex: a room for each slice, and then the slab's number. WebAssembly sees one
// memory at a time, so a kernel that works on a slab in place keeps its small things there.

export interface Slab {
  readonly buffer: ArrayBuffer;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => Slab;
};

export const WASM_PAGE_BYTES = 64 * 1024;
export const ROOM_BYTES = 4 * WASM_PAGE_BYTES;
export const ROOMS = 256;
const ANNEX_BYTES = ROOMS * ROOM_BYTES + WASM_PAGE_BYTES;

export function sharedMemory(bytes: number): Slab {
  const pages = bytes / WASM_PAGE_BYTES;
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
}

export function createSlab(bytes: number, number: number): Slab {
  const slab = sharedMemory(bytes + ANNEX_BYTES);
  lastWord(slab.buffer)[0] = number;
  return slab;
}

/** Where its pages end and its annex starts. */
export function pagedBytes(slab: ArrayBuffer): number {
  return slab.byteLength - ANNEX_BYTES;
}

/** Each message gives a thread another object for the same slab, so identity does not tell. */
export function slabNumber(buffer: ArrayBufferLike): number | undefined {
  const isSlab = buffer instanceof SharedArrayBuffer && buffer.byteLength > ANNEX_BYTES;
  return isSlab ? lastWord(buffer)[0] : undefined;
}

function lastWord(buffer: ArrayBufferLike): Int32Array {
  return new Int32Array(buffer, buffer.byteLength - Int32Array.BYTES_PER_ELEMENT, 1);
}
