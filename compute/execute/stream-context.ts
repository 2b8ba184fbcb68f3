import { setMaxListeners } from 'node:events';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import type { Fetch } from '../../shared/task/exchange.ts';
import type { BufferId, StreamTask } from '../../shared/task/stream-task.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import type { Scanner } from '../scan/scanner.ts';
import type { SpillSpace } from '../spill/spill-space.ts';
import { Job, type JobSpec } from './job.ts';
import type { SliceThread } from './slice-thread.ts';

/** What all the queries of a node share. */
export interface NodeResources {
  readonly pool: Pool;
  readonly spill: SpillSpace;
  readonly slices: readonly SliceThread[];
  readonly scanner: Scanner;
  readonly fetch: Fetch;
}

/** What the parts of a running stream share: its memory, its jobs, and the means to stop them all. */
export class StreamContext {
  private readonly scratch: Scope;
  private readonly jobs: Job[] = [];
  private readonly stopping = new AbortController();
  private filesNumbered = 0;

  constructor(
    readonly task: StreamTask,
    readonly node: NodeResources,
    readonly budget: MemoryBudget,
    /** The query's buffer of that id, made empty if it is new. */
    readonly buffer: (id: BufferId) => SavedBuffer,
  ) {
    this.scratch = node.pool.scopeIn(budget);
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get scratchOwner(): number {
    return this.scratch.owner;
  }

  /** One that no other file of the stream has, on any node. */
  readonly nextFileNumber = (): number =>
    this.filesNumbered++ * this.task.nodes.length + this.task.self;

  /** Throws if the stream is stopping. */
  startJob(spec: JobSpec): Job {
    this.signal.throwIfAborted();
    const job = new Job(spec, this.node.slices, this.scratch);
    this.jobs.push(job);
    return job;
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
  }
}
