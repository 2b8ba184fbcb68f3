import { setImmediate } from 'node:timers/promises';
import type { Pausing } from './steps.ts';

const USUAL_TURN_MS = 4;
/** For chores on the leader, whose queries and heartbeats wait for the turn to end. */
export const SHORT_TURN_MS = 2;

/** Cuts long work into turns, on a thread that has others to serve and must hear of a cancel. */
export class Pacer {
  private endsAt: number;

  /** `check` throws if the work is no longer wanted. */
  constructor(
    private readonly check = () => {},
    private readonly turnMs = USUAL_TURN_MS,
  ) {
    this.endsAt = performance.now() + turnMs;
  }

  get isOver(): boolean {
    return performance.now() >= this.endsAt;
  }

  async next(): Promise<void> {
    await setImmediate();
    this.check();
    this.endsAt = performance.now() + this.turnMs;
  }

  async run<Result>(steps: Pausing<Result>): Promise<Result> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      if (this.isOver) await this.next();
    }
  }
}
