import { type Slab, WASM_PAGE_BYTES } from '../memory/annex.ts';
import { assemble, type Kernel, type Sharing } from './assemble.ts';

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number }) => Slab;
  Module: new (bytes: Uint8Array) => object;
  Instance: new <Exports>(module: object, imports: object) => { exports: Exports };
};

export type Kernels<Name extends string> = Readonly<Record<Name, (...values: number[]) => number>>;

/** Kernels, and the memory that their addresses point into. */
export interface Instance<Name extends string> {
  readonly kernels: Kernels<Name>;
  readonly buffer: ArrayBuffer;
}

/** Gives a way to bind the kernels to a memory. They are compiled for the first. */
export function linkerOf<Name extends string>(
  kernels: () => Readonly<Record<Name, Kernel>>,
  sharing: Sharing,
): (memory: Slab) => Kernels<Name> {
  let compiled: object | undefined;
  return (memory) => {
    compiled ??= new WebAssembly.Module(assemble(kernels(), sharing));
    return new WebAssembly.Instance<Kernels<Name>>(compiled, { kernels: { memory } }).exports;
  };
}

/**
 * Gives a way to make instances with a memory of their own. It never grows, since that would slow
 * all the arrays of its thread.
 */
export function instancesOf<Name extends string>(
  kernels: () => Readonly<Record<Name, Kernel>>,
): (bytes: number) => Instance<Name> {
  const link = linkerOf(kernels, 'private');
  return (bytes) => {
    const pages = Math.ceil(bytes / WASM_PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    return { kernels: link(memory), buffer: memory.buffer };
  };
}
