import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../shared/errors/message-of.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import {
  type FromSlice,
  type Outcome,
  type Progress,
  RECLAIM,
  type ToSlice,
} from '../slice/protocol.ts';
import type { SpillSpace } from '../spill/spill-space.ts';

const MAX_CODE_CHARACTERS = 16 << 20;

/** What a slice may hold beside the pool. */
export interface SliceRoom {
  /** It keeps segments loaded, up to so much of their source. */
  readonly codeCharacters: number;
  /** The size of its heap's young generation, if not V8's own. */
  readonly youngMib: number | undefined;
  /** The allowance of the whole process. */
  readonly otherBytes: number;
}

export interface JobListener {
  onProgress(progress: Progress): void;
  /** Called once, even if the slice crashes. */
  onEnded(outcome: Outcome): void;
}

interface Thread {
  readonly worker: Worker;
  /** The hashes of the code that it holds. */
  readonly code: LRUCache<string, true>;
}

/** The main thread's handle on a slice. If the slice crashes, its next job starts a new thread. */
export class SliceThread {
  private thread: Thread | undefined;
  private readonly jobs = new Map<number, JobListener>();
  private readonly codeCharacters: number;

  constructor(
    readonly index: number,
    private readonly pool: Pool,
    private readonly spill: SpillSpace,
    private readonly room: SliceRoom,
  ) {
    this.codeCharacters = Math.ceil(Math.min(room.codeCharacters, MAX_CODE_CHARACTERS));
  }

  get load(): number {
    return this.jobs.size;
  }

  /** Resolves when the thread is ready for work. */
  start(): Promise<void> {
    const { worker } = this.running();
    return new Promise((resolve, reject) => {
      worker.once('message', () => resolve()).once('error', reject);
    });
  }

  hasCode(hash: string): boolean {
    return this.thread?.code.has(hash) === true;
  }

  ensureCode(hash: string, code: string): void {
    const thread = this.running();
    if (thread.code.get(hash)) return;
    thread.code.set(hash, true, { size: Math.min(code.length + 1, this.codeCharacters) });
    this.post({ kind: 'code', hash, code });
  }

  open(message: Extract<ToSlice, { kind: 'open' }>, listener: JobListener): void {
    this.running().worker.postMessage(message);
    this.jobs.set(message.job, listener);
  }

  post(message: ToSlice): void {
    this.thread?.worker.postMessage(message);
  }

  async close(): Promise<void> {
    await this.thread?.worker.terminate();
  }

  private running(): Thread {
    if (this.thread) return this.thread;
    const entry = createRequire(import.meta.url).resolve('#slice');
    const worker = new Worker(entry, {
      workerData: {
        index: this.index,
        pool: this.pool.handle,
        spill: this.spill.handle,
        otherBytes: this.room.otherBytes,
      },
      resourceLimits: { maxYoungGenerationSizeMb: this.room.youngMib },
    });
    let reason: string | undefined;
    worker.on('message', (message) => this.receive(message));
    worker.on('error', (error) => {
      reason = messageOf(error);
    });
    // Only now is it certain that the thread no longer touches its jobs' memory.
    worker.on('exit', (status) => this.onExit(reason ?? `it exited with status ${status}`));
    const code = new LRUCache<string, true>({
      maxSize: this.codeCharacters,
      dispose: (_, hash) => this.post({ kind: 'forget', hash }),
    });
    this.thread = { worker, code };
    return this.thread;
  }

  private receive(message: FromSlice): void {
    switch (message.kind) {
      case 'ready':
        return;
      case 'progress':
        this.jobs.get(message.job)?.onProgress(message.progress);
        return;
      case 'ended':
        this.end(message.job, message.outcome);
        return;
      case 'reclaim': {
        const freed = this.pool.reclaim(message.bytes);
        Atomics.store(message.answer, 0, freed ? RECLAIM.freed : RECLAIM.refused);
        Atomics.notify(message.answer, 0);
      }
    }
  }

  private onExit(reason: string): void {
    this.thread = undefined;
    const message = `slice ${this.index} crashed: ${reason}`;
    const error = new ShoalError('internalError', message, { isTransient: true }).toData();
    for (const job of [...this.jobs.keys()]) this.end(job, { kind: 'failed', error });
  }

  private end(job: number, outcome: Outcome): void {
    const listener = this.jobs.get(job);
    this.jobs.delete(job);
    listener?.onEnded(outcome);
  }
}
