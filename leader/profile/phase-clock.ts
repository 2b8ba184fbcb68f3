import { PROFILING } from '../../shared/task/profiling.ts';
import { PHASES, type Phase } from './document.ts';

/** A statement is in one phase at any moment, so the phases add up to its total. */
export class PhaseClock {
  /** By `performance.now()`. */
  readonly origin = performance.now();
  private readonly spent = PHASES.map(() => 0);
  private phase: Phase = 'parse';
  private since = this.origin;
  private isStopped = !PROFILING;

  /** Gives the phase that it leaves. */
  enter(phase: Phase): Phase {
    const left = this.phase;
    this.charge();
    this.phase = phase;
    return left;
  }

  /** Then it goes back to the phase that it is in now. */
  async during<Result>(phase: Phase, work: () => Promise<Result>): Promise<Result> {
    const left = this.enter(phase);
    try {
      return await work();
    } finally {
      this.enter(left);
    }
  }

  /** For a part of one phase that was timed apart, and belongs to another. */
  move(ms: number, from: Phase, to: Phase): void {
    if (this.isStopped) return;
    const moved = Math.min(ms, this.spent[PHASES.indexOf(from)]);
    this.spent[PHASES.indexOf(from)] -= moved;
    this.spent[PHASES.indexOf(to)] += moved;
  }

  stop(): void {
    this.charge();
    this.isStopped = true;
  }

  /** So far, in the order of `PHASES`. */
  read(): readonly number[] {
    this.charge();
    return this.spent;
  }

  private charge(): void {
    if (this.isStopped) return;
    const now = performance.now();
    this.spent[PHASES.indexOf(this.phase)] += now - this.since;
    this.since = now;
  }
}
