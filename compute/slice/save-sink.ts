import { FORCE_SPILL } from '../../shared/memory/budget.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { SaveSinkSpec } from '../../shared/task/stream-task.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { chunkOf, keyHasher, partitionBatch, type RowHasher } from '../../shared/vectors/chunk.ts';
import type { Selection } from '../../shared/vectors/vector.ts';
import { routedHasher } from '../exchange/route-rows.ts';
import type { SavedChunk } from '../spill/saved-rows.ts';
import { EarlyTop } from '../window/early-top.ts';
import type { SinkResult } from './protocol.ts';
import type { Steps } from './runner.ts';
import type { Sink, SinkContext } from './sink.ts';

/** This many rows are put in bucket order within a core's cache. */
const CHUNK_ROWS = 65_536;
const MAX_CHUNK_BYTES = 8 << 20;
const MIN_CHUNK_BYTES = 512 << 10;
/** Staging a chunk takes four times its size, on every slice. */
const CHUNK_SHARE_OF_AVAILABLE = 1 / 32;

/** Keeps rows for later streams, in chunks: in memory while the budget allows, then on disk. */
export class SaveSink implements Sink {
  /** Undefined if the rows are not partitioned. */
  private readonly hasher: RowHasher | undefined;
  private readonly staged: BatchBuilder;
  private readonly top: EarlyTop | undefined;
  private readonly chunks: SavedChunk[] = [];
  private readonly counters: Counters = { NumSentRows: 0, SavedBytes: 0 };
  private residentBytes = 0;
  private chunkRows = FORCE_SPILL ? 2 : CHUNK_ROWS;
  private chunkBytes: number;

  constructor(
    { shapes, partitionBy, level, routing, readBy }: SaveSinkSpec,
    private readonly context: SinkContext,
  ) {
    const { memory, scratch } = context;
    if (routing) this.hasher = routedHasher(routing, scratch);
    else if (partitionBy.length > 0) this.hasher = keyHasher(partitionBy, level);
    this.staged = new BatchBuilder(shapes, this.hasher ? scratch : memory);
    this.top = readBy && new EarlyTop(readBy, scratch);
    this.chunkBytes = this.affordableChunkBytes();
  }

  append(selection: Selection): void {
    const { staged } = this;
    staged.append(selection);
    const isFull = staged.rows >= this.chunkRows || staged.bytes >= this.chunkBytes;
    if (isFull && !this.top?.thin(staged)) this.flush();
  }

  *finish(): Steps {
    if (this.staged.rows > 0) this.top?.thin(this.staged);
    if (this.staged.rows > 0) this.flush();
    this.staged.free();
    yield;
  }

  result(): SinkResult {
    return { counters: this.counters, chunks: this.chunks };
  }

  private flush(): void {
    const { staged, counters } = this;
    counters.NumSentRows += staged.rows;
    counters.SavedBytes += staged.bytes;
    const stays = this.context.budget.keepSaved(staged.bytes, this.residentBytes);
    this.chunks.push(stays ? this.keep() : this.spill());
    staged.reset();
    // A bucket is read from each spilled chunk in turn, so those are made as large as can be.
    if (!stays) this.chunkRows = Math.min(this.chunkRows * 4, MAX_CHUNK_BYTES / 8);
    this.chunkBytes = this.affordableChunkBytes();
  }

  private keep(): SavedChunk {
    const { staged, hasher } = this;
    const { memory, scratch } = this.context;
    this.residentBytes += staged.bytes;
    return hasher ? partitionBatch(staged.view(), hasher, memory, scratch) : chunkOf(staged.take());
  }

  private spill(): SavedChunk {
    const { staged, hasher } = this;
    const { scratch, spill } = this.context;
    const loan = new Loan(scratch);
    const batch = staged.view();
    const chunk = hasher ? partitionBatch(batch, hasher, loan, loan) : chunkOf(batch);
    const spilled = spill.write(chunk, this.counters);
    loan.clear();
    return spilled;
  }

  private affordableChunkBytes(): number {
    const share = this.context.budget.availableBytes() * CHUNK_SHARE_OF_AVAILABLE;
    return Math.min(Math.max(share, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES);
  }
}
