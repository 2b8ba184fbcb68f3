import { assemble, type Kernel } from './assemble.ts';

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new <Exports>(module: object, imports: object) => { exports: Exports };
};

const PAGE_BYTES = 64 * 1024;

/** Kernels, and the memory that their addresses point into. */
export interface Instance<Name extends string> {
  readonly kernels: Readonly<Record<Name, (...values: number[]) => number>>;
  readonly buffer: ArrayBuffer;
}

/**
 * Gives a way to make instances of the kernels, which are compiled for the first. An instance's
 * memory never grows, since that would slow all the arrays of its thread.
 */
export function instancesOf<Name extends string>(
  kernels: () => Readonly<Record<Name, Kernel>>,
): (bytes: number) => Instance<Name> {
  let compiled: object | undefined;
  return (bytes) => {
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    compiled ??= new WebAssembly.Module(assemble(kernels()));
    const instance = new WebAssembly.Instance<Instance<Name>['kernels']>(compiled, {
      kernels: { memory },
    });
    return { kernels: instance.exports, buffer: memory.buffer };
  };
}
