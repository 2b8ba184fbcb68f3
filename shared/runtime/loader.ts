import { compileFunction } from 'node:vm';
import { LRUCache } from 'lru-cache';
import { RUNTIME } from './compiled/runtime.ts';
import type { SegmentModule } from './segment.ts';

const CACHED_CODE_CHARACTERS = 16 << 20;

// Keeping a module keeps its optimised machine code, which is what makes a second run fast.
const modules = new LRUCache<string, SegmentModule>({ maxSize: CACHED_CODE_CHARACTERS });

/** Runs a generated CommonJS module, which sees `runtime` and can require nothing. */
export function loadScript<Exports>(code: string, filename: string): Exports {
  const module = { exports: {} };
  // Unlike `import()`, this lets a module be collected.
  const run = compileFunction(code, ['module', 'exports', 'runtime'], { filename });
  run(module, module.exports, RUNTIME);
  return module.exports as Exports;
}

export function loadSegment(hash: string, code: string): SegmentModule {
  const module = modules.get(hash) ?? loadScript<SegmentModule>(code, `segment-${hash}.js`);
  modules.set(hash, module, { size: code.length });
  return module;
}

export function unloadSegment(hash: string): void {
  modules.delete(hash);
}
