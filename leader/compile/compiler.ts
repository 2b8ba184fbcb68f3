import type { CacheFigures } from '../../shared/task/node-figures.ts';

export interface CompileRequest {
  /** All that the generator reads, as text: equal descriptors give equal source. */
  readonly descriptor: string;
  /** Gives a module without imports. Not called on a hit. */
  generate(): string;
}

export interface CompiledSegment {
  /** Of the descriptor and the engine's build; unique if the cache was bypassed. */
  readonly hash: string;
  /** A CommonJS module, as `loadSegment` takes it. */
  readonly code: string;
  readonly origin: 'compiled' | 'memory' | 'redis';
  /** Generating and compiling it, if this request did. */
  readonly compileMs: number;
}

export interface CompiledStream {
  /** In the order of the requests. */
  readonly segments: readonly CompiledSegment[];
  readonly generateMs: number;
  readonly compileMs: number;
}

/** The code cache and esbuild behind it, shared by all connections. */
export interface Compiler {
  /** Of the cache in memory. */
  cacheFigures(): CacheFigures;
  compile(requests: readonly CompileRequest[], useCache: boolean): Promise<CompiledStream>;
  /** The module of that hash, if a cache still has it. */
  cachedCode(hash: string): Promise<string | undefined>;
}
