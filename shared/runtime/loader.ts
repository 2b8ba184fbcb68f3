import { compileFunction } from 'node:vm';
import { LRUCache } from 'lru-cache';
import { RUNTIME } from './compiled/runtime.ts';
import type { SegmentModule } from './segment.ts';

const CACHED_CODE_CHARACTERS = 16 << 20;

// Keeping a module keeps its optimised machine code, which is what makes a second run fast.
const modules = new LRUCache<string, SegmentModule>({ maxSize: CACHED_CODE_CHARACTERS });

export type KernelFunction = (...args: readonly unknown[]) => unknown;

/** Gives what is called in a kernel's place. `lists` are the arrays at its module's top level. */
export type Tier = (
  kernel: KernelFunction,
  lists: Readonly<Record<string, unknown>>,
  moduleName: string,
) => KernelFunction;

/** Runs a generated CommonJS module, which sees `runtime` and `tiered`, and can require nothing. */
export function loadScript<Exports>(code: string, filename: string, tier?: Tier): Exports {
  const module = { exports: {} };
  const tiered = (kernels: KernelFunction[], lists: Record<string, unknown>) =>
    tier ? kernels.map((kernel) => tier(kernel, lists, filename)) : kernels;
  // Unlike `import()`, this lets a module be collected.
  const run = compileFunction(code, ['module', 'exports', 'runtime', 'tiered'], { filename });
  run(module, module.exports, RUNTIME, tiered);
  return module.exports as Exports;
}

export function loadSegment(hash: string, code: string, tier?: Tier): SegmentModule {
  const module = modules.get(hash) ?? loadScript<SegmentModule>(code, `segment-${hash}.js`, tier);
  modules.set(hash, module, { size: code.length });
  return module;
}

export function unloadSegment(hash: string): void {
  modules.delete(hash);
}
