import { defined } from '../../shared/errors/assert.ts';
import type { GarbageWatch } from '../../shared/memory/garbage-watch.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import { loadSegment, type Tier, unloadSegment } from '../../shared/runtime/loader.ts';
import type { SpillSpace } from '../spill/spill-space.ts';
import { COPY_ROWS, copyRowsModule } from './copy-rows.ts';
import { JobControl } from './job-control.ts';
import type { FromSlice, Progress, ToSlice, Work } from './protocol.ts';
import { BUILD_RUNNER, type Runner } from './runner.ts';
import { SegmentRunner } from './segment-runner.ts';
import { SliceJob } from './slice-job.ts';

/** After this long a job makes way for the next, and for the event loop. */
const TURN_MS = 4;

/** A worker thread's scheduler: the jobs of all queries take turns, and none ever blocks it. */
export class Slice {
  private readonly code = new Map<string, string>();
  private readonly jobs = new Map<number, SliceJob>();
  /** In the order of their turns. */
  private readonly ready = new Set<SliceJob>();
  private turnIsScheduled = false;

  constructor(
    private readonly pool: Pool,
    private readonly spill: SpillSpace,
    private readonly garbage: GarbageWatch,
    private readonly post: (message: FromSlice) => void,
    private readonly tier?: Tier,
  ) {}

  receive(message: ToSlice): void {
    if (message.kind === 'code') {
      this.code.set(message.hash, message.code);
    } else if (message.kind === 'forget') {
      this.code.delete(message.hash);
      unloadSegment(message.hash);
    } else {
      if (message.kind === 'open') this.open(message.job, message.work, message.control);
      // A job may have ended here while a message about it was on its way.
      const job = this.jobs.get(message.job);
      if (!job) return;
      if (message.kind !== 'wake') job.add(message);
      this.ready.add(job);
      this.scheduleTurn();
    }
  }

  private open(job: number, work: Work, words: Int32Array): void {
    const control = new JobControl(words);
    const code = work.kind === 'segment' ? this.code.get(work.codeHash) : undefined;
    const report = (progress: Progress) => this.post({ kind: 'progress', job, progress });
    const openRunner = (): Runner => {
      if (work.kind === 'build') return BUILD_RUNNER;
      const module =
        work.codeHash === COPY_ROWS
          ? copyRowsModule
          : loadSegment(work.codeHash, defined(code, 'code for a segment'), this.tier);
      return new SegmentRunner(work, module, {
        pool: this.pool,
        spill: this.spill,
        control,
        report,
      });
    };
    this.jobs.set(job, new SliceJob(job, control, openRunner));
  }

  private scheduleTurn(): void {
    if (this.turnIsScheduled || this.ready.size === 0) return;
    this.turnIsScheduled = true;
    setImmediate(() => {
      this.turnIsScheduled = false;
      const [job] = this.ready;
      this.giveTurn(job);
      this.garbage.check();
      this.scheduleTurn();
    });
  }

  private giveTurn(job: SliceJob): void {
    this.ready.delete(job);
    const state = job.takeTurn(TURN_MS);
    if (state === 'ready') {
      this.ready.add(job);
    } else if (state !== 'wait') {
      this.jobs.delete(job.id);
      this.post({ kind: 'ended', job: job.id, outcome: state });
    }
  }
}
