import { GarbageWatch } from '../../shared/memory/garbage-watch.ts';
import { Pool } from '../../shared/memory/pool.ts';
import type { ExecutorOptions } from '../node/executor.ts';
import { Scanner } from '../scan/scanner.ts';
import { openSpillSpace } from '../spill/spill-folder.ts';
import { NodeExecutor } from './node-executor.ts';
import { SliceThread } from './slice-thread.ts';

/** The most of the pool that cached columns may take. They give way whenever it is spent. */
const CACHE_SHARE = 1 / 2;
/** The least to evict at a time, so that a growing query seldom has to ask. */
const EVICTION_SHARE = 1 / 16;
/** Of the memory beside the pool: for cached footers, indexes and deletes, and for loaded segments. */
const FILE_CACHES_SHARE = 1 / 6;
const CODE_SHARE = 1 / 8;
/** A loaded segment's bytecode, feedback and machine code, roughly. */
const BYTES_PER_CHARACTER = 16;
/** With less beside the pool, a slice gets a quarter of V8's usual young generation. */
const ROOMY_BYTES_PER_SLICE = 256 << 20;
const SMALL_YOUNG_MIB = 12;

/** Resolves when every slice is ready for work. */
export async function startExecutor(options: ExecutorOptions): Promise<NodeExecutor> {
  const { memoryBytes, otherBytes = Infinity, fetch } = options;
  const pool = Pool.create(memoryBytes);
  const spill = await openSpillSpace(options);
  const scanner = new Scanner(
    pool,
    Math.floor(memoryBytes * CACHE_SHARE),
    otherBytes * FILE_CACHES_SHARE,
  );
  const codeCharacters = (otherBytes * CODE_SHARE) / BYTES_PER_CHARACTER / options.slices;
  const youngMib =
    otherBytes / options.slices < ROOMY_BYTES_PER_SLICE ? SMALL_YOUNG_MIB : undefined;
  const slices = Array.from(
    { length: options.slices },
    (_, at) => new SliceThread(at, pool, spill, { codeCharacters, youngMib, otherBytes }),
  );
  const executor = new NodeExecutor(
    { pool, spill, slices, scanner, fetch },
    new GarbageWatch(pool, otherBytes),
  );
  pool.reclaim = (bytes) =>
    scanner.evict(Math.max(bytes, memoryBytes * EVICTION_SHARE)) > 0 || executor.spillIdleRows();
  try {
    await Promise.all(slices.map((slice) => slice.start()));
  } catch (error) {
    await executor.close();
    throw error;
  }
  return executor;
}
