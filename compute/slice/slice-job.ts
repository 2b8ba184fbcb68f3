import { Miss } from '../../shared/errors/miss.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { Stopped, stoppableBy } from '../../shared/errors/stop-check.ts';
import { processClock } from '../../shared/task/timers.ts';
import type { JobControl } from './job-control.ts';
import type { MoreMorsels, Morsel, Outcome } from './protocol.ts';
import type { Runner, Steps } from './runner.ts';

/** One slice's part in a job: it claims morsels until there are none, a turn at a time. */
export class SliceJob {
  private readonly morsels: Morsel[] = [];
  private sealed = false;
  private activeMs = 0;
  private startedAt: number | undefined;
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
      const started = performance.now();
      const pause = stoppableBy(this.control, () => this.workUntil(started + turnMs));
      this.activeMs += performance.now() - started;
      if (pause) return pause;
      const times = { startedAt: this.startedAt, endedAt: processClock(), activeMs: this.activeMs };
      outcome = { kind: 'done', times, result: this.runner?.result?.() };
    } catch (error) {
      this.control.stop();
      outcome =
        error instanceof Miss
          ? { kind: 'missed', cause: error.cause }
          : { kind: 'failed', error: ShoalError.from(error).toData() };
    }
    this.runner?.close?.();
    return outcome;
  }

  private workUntil(deadline: number): 'ready' | 'wait' | undefined {
    try {
      while (!this.control.isStopped()) {
        const step = this.steps.next();
        if (step.done) return undefined;
        if (step.value === 'wait') return 'wait';
        if (performance.now() >= deadline) return 'ready';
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
        yield* this.runner.run(this.morsels[index], index);
        yield;
      } else if (this.sealed) {
        return yield* this.runner?.finish?.() ?? [];
      } else {
        yield 'wait';
      }
    }
  }
}
