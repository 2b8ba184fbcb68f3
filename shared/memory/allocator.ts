export interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** Where arrays come from: a scope of a node's pool, or the leader's heap. */
export interface Allocator {
  /** The contents are arbitrary. Throws `outOfMemory` when the pool is spent. */
  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T;
  /** Gives back early an array that this allocator returned; the rest go with the scope. */
  free(array: ArrayBufferView): void;
}

export const HEAP: Allocator = {
  allocate: (type, length) => new type(new ArrayBuffer(length * type.BYTES_PER_ELEMENT), 0, length),
  free: () => {},
};
