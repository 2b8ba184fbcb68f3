import { setImmediate } from 'node:timers/promises';
import type { Pausing } from './steps.ts';

const TURN_MS = 4;

/** Cuts long work on a thread that has others to serve, and that must hear of a cancel. */
export class Turns {
  private endsAt = performance.now() + TURN_MS;

  /** `check` throws if the work is no longer wanted. */
  constructor(private readonly check: () => void) {}

  get isOver(): boolean {
    return performance.now() >= this.endsAt;
  }

  async next(): Promise<void> {
    await setImmediate();
    this.check();
    this.endsAt = performance.now() + TURN_MS;
  }

  async run<Result>(steps: Pausing<Result>): Promise<Result> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      if (this.isOver) await this.next();
    }
  }
}
