import type { Allocator } from '../../shared/memory/allocator.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Scope } from '../../shared/memory/pool.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import { BUCKETS } from '../../shared/task/routing.ts';
import type { BufferReport, Counters } from '../../shared/task/stream-report.ts';
import type { BufferId, SaveSinkSpec } from '../../shared/task/stream-task.ts';
import { ALL_BUCKETS, bucketStart, type Chunk } from '../../shared/vectors/chunk.ts';
import { boundsOfColumn } from '../../shared/vectors/row-set.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { JoinKeys } from '../scan/join-keys.ts';
import {
  bytesIn,
  isResident,
  rowsIn,
  type SavedChunk,
  type SavedRows,
} from '../spill/saved-rows.ts';
import type { Spill } from '../spill/spill-space.ts';
import type { SpilledChunk } from '../spill/spilled-chunk.ts';
import { sampleOf } from './sample.ts';

/** This node's rows of a buffer, and all that was made from the buffer here. One owner holds both. */
export class SavedBuffer {
  /** Their order never changes, so a rerun reads the same morsels. */
  readonly chunks: SavedChunk[] = [];
  partitionBy: readonly number[] = [];
  /** The chunks of all nodes, by what was asked of the peers. */
  readonly gathered = new Map<string, readonly SavedChunk[]>();
  readonly tables = new Map<string, JoinTable>();
  readonly joinKeys = new Map<string, JoinKeys>();
  /** Its rows as the parts that are merged one at a time, and the buffers that some of those lie in. */
  readonly groupParts = new Map<string, readonly SavedRows[]>();
  readonly derived: SavedBuffer[] = [];
  /** The streams that may hold views of its memory. */
  readonly users = new Set<number>();
  private resident = 0;
  private released = false;

  constructor(
    readonly id: BufferId,
    readonly memory: Scope,
    readonly spill: Spill,
    private readonly budget: MemoryBudget,
  ) {}

  get isReleased(): boolean {
    return this.released;
  }

  /** The size of the rows that it has in memory, its own and those of peers. */
  get residentBytes(): number {
    return this.derived.reduce((sum, buffer) => sum + buffer.residentBytes, this.resident);
  }

  /** A join table stays, since probes may have flagged its rows. */
  get mayEvict(): boolean {
    return !this.released && this.users.size === 0 && this.tables.size === 0;
  }

  /** Takes what a sink has saved for it. */
  add(chunks: readonly SavedChunk[]): void {
    for (const chunk of chunks) {
      this.chunks.push(chunk);
      if (isResident(chunk)) this.resident += batchBytes(chunk.batch);
    }
  }

  /** Keeps rows that came from another process: in memory, or on disk if the budget says so. */
  receive(decode: (memory: Allocator) => Chunk, counters?: Counters): SavedChunk {
    const loan = new Loan(this.memory);
    const chunk = decode(loan);
    const bytes = batchBytes(chunk.batch);
    if (this.budget.keepSaved(bytes, this.resident)) {
      this.resident += bytes;
      return chunk;
    }
    try {
      return this.spill.write(chunk, counters);
    } finally {
      loan.clear();
    }
  }

  /** Moves its rows to disk, with a pause after each chunk. It gives up if a stream comes to use it. */
  *evict(): Generator<void, void, void> {
    const written = new Map<SavedChunk, SpilledChunk>();
    const { resident } = this;
    try {
      for (const chunk of new Set([this.chunks, ...this.gathered.values()].flat())) {
        if (!isResident(chunk)) continue;
        written.set(chunk, this.spill.write(chunk));
        yield;
        if (!this.mayEvict || this.resident !== resident) return;
      }
      const moved = (chunk: SavedChunk) => written.get(chunk) ?? chunk;
      for (const [at, chunk] of this.chunks.entries()) this.chunks[at] = moved(chunk);
      for (const [part, chunks] of this.gathered) this.gathered.set(part, chunks.map(moved));
      written.clear();
      this.joinKeys.clear();
      this.releaseMemory();
    } finally {
      if (!this.released) for (const chunk of written.values()) this.spill.free(chunk);
    }
  }

  report({ shapes, sampled, countsBuckets }: SaveSinkSpec): BufferReport {
    const { chunks } = this;
    const all = { chunks, buckets: ALL_BUCKETS };
    return {
      buffer: this.id,
      rows: rowsIn(all),
      bytes: bytesIn(all),
      ranges: shapes.map((_, column) => boundsOfColumn(chunks, column)),
      bucketRows: countsBuckets ? rowsByBucket(chunks) : undefined,
      sample: sampled && sampleOf(all, sampled),
    };
  }

  /** No slice may be using it. */
  release(): void {
    this.released = true;
    this.releaseMemory();
    this.spill.release();
  }

  private releaseMemory(): void {
    this.groupParts.clear();
    for (const buffer of this.derived.splice(0)) buffer.release();
    this.budget.countSaved(-this.resident);
    this.resident = 0;
    this.memory.release();
  }
}

function rowsByBucket(chunks: readonly SavedChunk[]): number[] {
  const rows = new Array<number>(BUCKETS).fill(0);
  for (const chunk of chunks) {
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      rows[bucket] += bucketStart(chunk, bucket + 1) - bucketStart(chunk, bucket);
    }
  }
  return rows;
}
