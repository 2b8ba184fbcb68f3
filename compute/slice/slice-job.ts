import { Miss } from '../../shared/errors/miss.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { Stopped, stoppableBy } from '../../shared/errors/stop-check.ts';
import { processClock } from '../../shared/task/timers.ts';
import { spillReads } from '../spill/spilled-chunk.ts';
import type { JobControl } from './job-control.ts';
import { unpackMorsel } from './pack-morsels.ts';
import type { MoreMorsels, Outcome, PackedMorsel, Pause, SliceTimes } from './protocol.ts';
import type { Runner, Steps } from './runner.ts';

/** One slice's part in a job: it claims morsels until there are none, a turn at a time. */
export class SliceJob {
  private readonly morsels: PackedMorsel[] = [];
  private sealed = false;
  private activeMs = 0;
  private spillReadMs = 0;
  private startedAt: number | undefined;
  private readonly pausedMs = { slice: 0, input: 0, output: 0 };
  private pause: Pause = 'slice';
  private pausedAt = performance.now();
  /** Opened with the first morsel that this slice wins. */
  private runner: Runner | undefined;
  private readonly steps = this.drain();

  constructor(
    readonly id: number,
    private readonly control: JobControl,
    private readonly open: () => Runner,
  ) {}

  add({ morsels, sealed }: MoreMorsels): void {
    for (const morsel of morsels) this.morsels.push(morsel);
    this.sealed = sealed;
  }

  /** Works for about `turnMs`, then says why it paused, or how it ended. */
  takeTurn(turnMs: number): 'ready' | 'wait' | Outcome {
    let outcome: Outcome;
    try {
      const pause = this.timedTurn(turnMs);
      if (pause) return pause;
      outcome = { kind: 'done', times: this.times(), result: this.runner?.result?.() };
    } catch (error) {
      this.control.stop();
      outcome =
        error instanceof Miss
          ? { kind: 'missed', cause: error.cause }
          : {
              kind: 'failed',
              error: ShoalError.from(error).toData(),
              times: this.times(),
              result: this.runner?.counted?.(),
            };
    }
    this.runner?.close?.();
    return outcome;
  }

  private timedTurn(turnMs: number): 'ready' | 'wait' | undefined {
    const started = performance.now();
    const readBefore = spillReads.ms;
    this.pausedMs[this.pause] += started - this.pausedAt;
    // A runner waits for nothing else.
    this.pause = 'output';
    try {
      this.control.turnEndsAt = started + turnMs;
      const state = stoppableBy(this.control, () => this.work());
      if (state === 'ready') this.pause = 'slice';
      return state;
    } finally {
      this.pausedAt = performance.now();
      this.activeMs += this.pausedAt - started;
      this.spillReadMs += spillReads.ms - readBefore;
    }
  }

  private times(): SliceTimes {
    const { startedAt, activeMs, spillReadMs, pausedMs } = this;
    return { startedAt, endedAt: processClock(), activeMs, spillReadMs, pausedMs };
  }

  private work(): 'ready' | 'wait' | undefined {
    this.runner?.resume?.();
    try {
      while (!this.control.isStopped()) {
        const step = this.steps.next();
        if (step.done) return undefined;
        if (step.value === 'wait') return 'wait';
        if (performance.now() >= this.control.turnEndsAt) return 'ready';
      }
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
    }
    return undefined;
  }

  private *drain(): Steps {
    for (;;) {
      const index = this.control.claim(this.morsels.length);
      if (index !== undefined) {
        this.startedAt ??= processClock();
        this.runner ??= this.open();
        yield* this.runner.run(unpackMorsel(this.morsels[index]), index);
        yield;
      } else if (this.sealed) {
        return yield* this.runner?.finish?.() ?? [];
      } else {
        this.pause = 'input';
        yield 'wait';
      }
    }
  }
}
