import { setMaxListeners } from 'node:events';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import type { Fetch } from '../../shared/task/exchange.ts';
import type { BufferId, SegmentTask, StreamTask } from '../../shared/task/stream-task.ts';
import { processClock } from '../../shared/task/timers.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import type { Scanner } from '../scan/scanner.ts';
import type { Morsel, Work } from '../slice/protocol.ts';
import type { SpillSpace } from '../spill/spill-space.ts';
import { Job, type JobSpec, type SliceResult } from './job.ts';
import type { Placement } from './saved-morsels.ts';
import type { SliceThread } from './slice-thread.ts';

/** What all the queries of a node share. */
export interface NodeResources {
  readonly pool: Pool;
  readonly spill: SpillSpace;
  readonly slices: readonly SliceThread[];
  readonly scanner: Scanner;
  readonly fetch: Fetch;
}

/** What a stream needs of its query. */
export interface QueryMemory {
  readonly budget: MemoryBudget;
  /** Made empty if it is new. */
  buffer(id: BufferId): SavedBuffer;
  /** One that the query does not keep. */
  newBuffer(id: BufferId): SavedBuffer;
  /** Spills saved rows that no stream is using, until that much is available or none is left. */
  makeRoom(bytes: number): Promise<void>;
}

const TEMPORARY: BufferId = -1;

/** What the parts of a running stream share: its memory, its jobs, and the means to stop them all. */
export class StreamContext {
  readonly budget: MemoryBudget;
  /** How many slices a job may engage. */
  readonly slices: number;
  readonly placement: Placement;
  /** Its slices' times count from here. */
  beganAt = processClock();
  /** For the main thread. What is left goes with the stream. */
  readonly scratch: Scope;
  private readonly used = new Set<SavedBuffer>();
  private readonly temporary: SavedBuffer[] = [];
  /** The buffers of joins that run in passes, which no other stream knows of. */
  private readonly staged = new Map<BufferId, SavedBuffer>();
  private readonly jobs: Job[] = [];
  private readonly stopping = new AbortController();
  private filesNumbered = 0;
  private isClosed = false;

  constructor(
    readonly task: StreamTask,
    readonly node: NodeResources,
    private readonly query: QueryMemory,
  ) {
    this.budget = query.budget;
    this.slices = Math.min(task.limits.threads ?? Infinity, node.slices.length);
    this.scratch = node.pool.scopeIn(query.budget);
    this.placement = { self: task.self, slices: this.slices };
    for (const id of task.segments.flatMap(stagedBuffers))
      this.staged.set(id, this.temporaryBuffer());
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get scratchOwner(): number {
    return this.scratch.owner;
  }

  begin(): void {
    if (this.task.premise) this.beganAt = processClock();
  }

  /** The query's buffer of that id. From now on it stays where it is, until the stream ends. */
  buffer(id: BufferId): SavedBuffer {
    const buffer = this.staged.get(id) ?? this.query.buffer(id);
    if (this.isClosed) return buffer;
    buffer.users.add(this.task.stream);
    this.used.add(buffer);
    return buffer;
  }

  /** It goes with the stream, unless it is released sooner. */
  temporaryBuffer(): SavedBuffer {
    const buffer = this.query.newBuffer(TEMPORARY);
    this.temporary.push(buffer);
    return buffer;
  }

  /** It goes with that other buffer. */
  bufferWithin(parent: SavedBuffer): SavedBuffer {
    const buffer = this.query.newBuffer(TEMPORARY);
    parent.derived.push(buffer);
    return buffer;
  }

  /** Tries to make that much of the budget available, by spilling saved rows that are not in use. */
  makeRoom(bytes: number): Promise<void> {
    return this.query.makeRoom(bytes);
  }

  /** One that no other file of the stream has, on any node. */
  readonly nextFileNumber = (): number =>
    this.filesNumbered++ * this.task.nodes.length + this.task.self;

  /** Throws if the stream is stopping. */
  startJob(spec: JobSpec): Job {
    this.signal.throwIfAborted();
    const { work } = spec;
    // Of two that are as busy, the one that has the code: a small job engages only the first.
    const rank = (slice: SliceThread) =>
      slice.load + (work.kind === 'segment' && slice.hasCode(work.codeHash) ? 0 : 0.5);
    const slices = this.node.slices.toSorted((a, b) => rank(a) - rank(b));
    const job = new Job(spec, slices.slice(0, this.slices), this.scratch);
    this.jobs.push(job);
    return job;
  }

  /** Settles when every slice has let go. It throws unless all the morsels were done. */
  async runJob(work: Work, morsels: readonly Morsel[]): Promise<readonly SliceResult[]> {
    const failures: unknown[] = [];
    const job = this.startJob({ work, onFailure: (error) => failures.push(error) });
    job.add(morsels, true);
    const results = await job.ended;
    if (failures.length > 0) throw failures[0];
    this.signal.throwIfAborted();
    return results;
  }

  stop(): void {
    if (this.signal.aborted) return;
    this.stopping.abort(new ShoalError('queryCanceled', 'the stream was stopped'));
    for (const job of this.jobs) job.stop();
  }

  /** Waits for every slice to let go. Each frees its own scratch memory, unless it crashed. */
  async close(): Promise<void> {
    await Promise.all(this.jobs.splice(0).map((job) => job.ended));
    if (this.signal.aborted) this.scratch.release();
    else this.scratch.clear();
    this.node.spill.of(this.scratchOwner).release();
    this.isClosed = true;
    for (const buffer of this.temporary.splice(0)) if (!buffer.isReleased) buffer.release();
    // A rerun must give the rows that were returned in the same order, and so read the same batches.
    const mayRerun = this.task.segments.some(({ sink }) => sink.kind === 'return');
    if (!mayRerun) for (const buffer of this.used) buffer.users.delete(this.task.stream);
    this.used.clear();
  }
}

function stagedBuffers({ source }: SegmentTask): BufferId[] {
  if (source.kind !== 'buffer' || !source.passes) return [];
  const { ownsSource, leftovers } = source.passes;
  return [...(ownsSource ? [source.read.buffer] : []), ...(leftovers ? [leftovers.buffer] : [])];
}
