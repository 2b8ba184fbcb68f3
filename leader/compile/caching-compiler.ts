import { createHash, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { BUILD_ID } from '../../shared/build-id.ts';
import { assert } from '../../shared/errors/assert.ts';
import type { CacheFigures } from '../../shared/task/node-figures.ts';
import { remembered } from '../plan/remembered.ts';
import type { CompiledSegment, CompiledStream, CompileRequest, Compiler } from './compiler.ts';
import { compileModule } from './esbuild.ts';
import type { RedisCodeCache } from './redis-code-cache.ts';

const MEMORY_BUDGET_BYTES = 64 * 2 ** 20;

interface CompilerOptions {
  readonly redis?: RedisCodeCache;
  readonly budgetBytes?: number;
  /** Regenerates every hit, to catch a descriptor that leaves out something the generator reads. */
  readonly checkHits?: boolean;
}

interface Entry extends CompiledSegment {
  /** Kept only to check hits. */
  readonly source?: string;
}

/** When one stream's misses began to be built, and how much of the time since went on generating. */
interface Timing {
  startedAt?: number;
  generateMs: number;
}

/** Looks in memory, then in Redis, and builds what neither has. */
export class CachingCompiler implements Compiler {
  private readonly memory: LRUCache<string, Entry>;
  private readonly underWay = new Map<string, Promise<Entry>>();
  private hits = 0;
  private misses = 0;

  constructor(private readonly options: CompilerOptions = {}) {
    this.memory = new LRUCache({
      maxSize: options.budgetBytes ?? MEMORY_BUDGET_BYTES,
      sizeCalculation: ({ hash, code, source = '' }) => hash.length + code.length + source.length,
    });
  }

  async compile(requests: readonly CompileRequest[], useCache: boolean): Promise<CompiledStream> {
    const timing: Timing = { generateMs: 0 };
    const entries = await Promise.all(
      useCache
        ? this.findOrBuild(requests, timing)
        : // Under a name never seen before, the code misses the nodes' and slices' caches too.
          requests.map((request) => this.build(hashOf(randomUUID()), request, timing)),
    );
    const { startedAt, generateMs } = timing;
    const compileMs = startedAt === undefined ? 0 : performance.now() - startedAt - generateMs;
    if (this.options.checkHits) {
      await Promise.all(entries.map((entry, index) => checkHit(entry, requests[index])));
    }
    const segments = entries.map(({ source: _, ...segment }) => segment);
    return { segments, generateMs, compileMs };
  }

  async cachedCode(hash: string): Promise<string | undefined> {
    return this.memory.peek(hash)?.code ?? (await this.options.redis?.read([hash]))?.get(hash);
  }

  cacheFigures(): CacheFigures {
    const { size: entries, calculatedSize: bytes, maxSize: capacityBytes } = this.memory;
    return { entries, bytes, capacityBytes, hits: this.hits, misses: this.misses };
  }

  private findOrBuild(requests: readonly CompileRequest[], timing: Timing): Promise<Entry>[] {
    const hashes = requests.map(hashOfRequest);
    const known = hashes.map((hash) => this.memory.get(hash));
    const missing = hashes.filter((hash, index) => !known[index] && !this.underWay.has(hash));
    const stored = this.options.redis?.read(missing);
    return hashes.map(async (hash, index): Promise<Entry> => {
      const shared = known[index] ?? this.underWay.get(hash);
      if (shared) this.hits++;
      else this.misses++;
      if (shared) return { ...(await shared), origin: 'memory', compileMs: 0 };
      const filling = this.fill(hash, requests[index], stored, timing);
      this.underWay.set(hash, filling);
      return filling.finally(() => this.underWay.delete(hash));
    });
  }

  private async fill(
    hash: string,
    request: CompileRequest,
    stored: Promise<ReadonlyMap<string, string>> | undefined,
    timing: Timing,
  ): Promise<Entry> {
    const code = (await stored)?.get(hash);
    const entry: Entry =
      code === undefined
        ? await this.build(hash, request, timing)
        : { hash, code, origin: 'redis', compileMs: 0 };
    if (entry.origin === 'compiled') this.options.redis?.write(hash, entry.code);
    this.memory.set(hash, entry);
    return entry;
  }

  /** esbuild works on one segment, in its own process, while the next is generated here. */
  private async build(hash: string, request: CompileRequest, timing: Timing): Promise<Entry> {
    const startedAt = performance.now();
    const source = request.generate();
    timing.startedAt ??= startedAt;
    timing.generateMs += performance.now() - startedAt;
    const code = await compileModule(source);
    const compileMs = performance.now() - startedAt;
    const kept = this.options.checkHits ? source : undefined;
    return { hash, code, origin: 'compiled', compileMs, source: kept };
  }
}

const hashOfRequest = remembered(({ descriptor }: CompileRequest) => hashOf(descriptor));

function hashOf(descriptor: string): string {
  return createHash('sha256').update(BUILD_ID).update(descriptor).digest('hex').slice(0, 32);
}

async function checkHit(entry: Entry, request: CompileRequest): Promise<void> {
  if (entry.origin === 'compiled') return;
  const source = request.generate();
  assert(
    source === entry.source || (await compileModule(source)) === entry.code,
    `cached code differs from what its descriptor generates now: ${request.descriptor}`,
  );
}
