import { Miss } from '../../shared/errors/miss.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { JobControl } from '../slice/job-control.ts';
import { packMorsel } from '../slice/pack-morsels.ts';
import type {
  Morsel,
  Outcome,
  PackedMorsel,
  Progress,
  SegmentResult,
  SliceTimes,
  Work,
} from '../slice/protocol.ts';
import type { SliceThread } from './slice-thread.ts';

export interface JobSpec {
  readonly work: Work;
  /** For a segment. */
  readonly code?: string;
  onProgress?(progress: Progress): void;
  /** Called at once, while other slices may still be running. */
  onFailure(error: unknown): void;
}

export interface SliceResult {
  readonly slice: number;
  readonly times: SliceTimes;
  readonly result?: SegmentResult;
}

let lastJobId = 0;

/** Work for the slices. It engages no more of them than it has morsels, in their order. */
export class Job {
  readonly morsels: Morsel[] = [];
  /** Resolves when the job is sealed or stopped and every slice has let go. It never rejects. */
  readonly ended: Promise<readonly SliceResult[]>;
  private readonly packed: PackedMorsel[] = [];
  private readonly id = ++lastJobId;
  private readonly control: JobControl;
  private readonly unengaged: SliceThread[];
  private readonly active = new Set<SliceThread>();
  private readonly results: SliceResult[] = [];
  private sealed = false;
  private stopped = false;
  private resolve: (results: readonly SliceResult[]) => void = () => {};

  /** `memory` must last until the job has ended. */
  constructor(
    private readonly spec: JobSpec,
    private readonly slices: readonly SliceThread[],
    memory: Allocator,
  ) {
    this.control = JobControl.create(memory);
    this.unengaged = [...slices];
    this.ended = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  get isStopped(): boolean {
    return this.stopped;
  }

  /** Those that slices have claimed so far. */
  takenMorsels(): readonly Morsel[] {
    return this.morsels.slice(0, this.control.claimed());
  }

  /** `sealed` says that these morsels are the last. */
  add(added: readonly Morsel[], sealed: boolean): void {
    if (this.stopped) return;
    for (const morsel of added) {
      this.morsels.push(morsel);
      this.packed.push(packMorsel(morsel));
    }
    const morsels = this.packed.slice(this.packed.length - added.length);
    this.sealed = sealed;
    try {
      for (const slice of this.active)
        slice.post({ kind: 'morsels', job: this.id, morsels, sealed });
      const engaged = this.slices.length - this.unengaged.length;
      for (const slice of this.unengaged.splice(0, this.morsels.length - engaged))
        this.engage(slice);
    } catch (error) {
      this.fail(error);
    }
    this.settle();
  }

  stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    if (this.active.size > 0) this.control.stop();
    this.wake();
    this.settle();
  }

  fail(error: unknown): void {
    this.spec.onFailure(error);
    this.stop();
  }

  /** The leader has taken some of the job's output. */
  removeOutput(bytes: number): void {
    if (this.active.size > 0 && this.control.removeOutput(bytes)) this.wake();
  }

  private engage(slice: SliceThread): void {
    const { id: job, packed: morsels, sealed } = this;
    const { work, code } = this.spec;
    if (work.kind === 'segment' && code !== undefined) slice.ensureCode(work.codeHash, code);
    slice.open(
      { kind: 'open', job, work, control: this.control.words, morsels, sealed },
      {
        onProgress: (progress) => this.onProgress(progress),
        onEnded: (outcome) => this.onEnded(slice, outcome),
      },
    );
    this.active.add(slice);
  }

  private onProgress(progress: Progress): void {
    try {
      this.spec.onProgress?.(progress);
    } catch (error) {
      this.fail(error);
    }
  }

  private onEnded(slice: SliceThread, outcome: Outcome): void {
    this.active.delete(slice);
    if (outcome.kind === 'done') this.results.push({ ...outcome, slice: slice.index });
    else if (outcome.kind === 'missed') this.fail(new Miss(outcome.cause));
    else {
      const { times, result } = outcome;
      if (times) this.results.push({ slice: slice.index, times, result });
      this.fail(ShoalError.fromData(outcome.error));
    }
    this.settle();
  }

  private wake(): void {
    for (const slice of this.active) slice.post({ kind: 'wake', job: this.id });
  }

  private settle(): void {
    if ((this.sealed || this.stopped) && this.active.size === 0) this.resolve(this.results);
  }
}
