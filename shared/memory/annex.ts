// A slab ends in an annex: a room and a desk for each slice, and then the slab's mark. WebAssembly sees one
// memory at a time, so a kernel that works on a slab in place keeps its small things there.

export interface Slab {
  readonly buffer: ArrayBuffer;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => Slab;
};

export const WASM_PAGE_BYTES = 64 * 1024;
export const ROOM_BYTES = 8 * WASM_PAGE_BYTES;
export const ROOMS = 256;
export const DESK_BYTES = 5 * WASM_PAGE_BYTES;
const ANNEX_BYTES = ROOMS * (ROOM_BYTES + DESK_BYTES) + WASM_PAGE_BYTES;

export function sharedMemory(bytes: number): Slab {
  const pages = bytes / WASM_PAGE_BYTES;
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
}

export function createSlab(bytes: number): Slab {
  const slab = sharedMemory(bytes + ANNEX_BYTES);
  markIn(slab.buffer)[0] = Math.random();
  return slab;
}

/** Where its pages end and its annex starts. */
export function pagedBytes(slab: ArrayBuffer): number {
  return slab.byteLength - ANNEX_BYTES;
}

/** For a slice that has a room. */
export function deskOffset(slab: ArrayBuffer, slice: number): number {
  return pagedBytes(slab) + ROOMS * ROOM_BYTES + slice * DESK_BYTES;
}

/** Each message gives a thread another object for the same slab, so identity does not tell. */
export function slabMark(buffer: ArrayBufferLike): number | undefined {
  const isSlab = buffer instanceof SharedArrayBuffer && buffer.byteLength > ANNEX_BYTES;
  return isSlab ? markIn(buffer)[0] : undefined;
}

function markIn(buffer: ArrayBufferLike): Float64Array {
  return new Float64Array(buffer, buffer.byteLength - Float64Array.BYTES_PER_ELEMENT, 1);
}
