import { setTimeout as sleep } from 'node:timers/promises';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Workload } from '../workload/workload.ts';

const POLL_MS = 20;

/** Lets the statements and transactions that have begun finish, whatever protocol brought them. */
export class Drain {
  /** The transactions of each open session. */
  readonly sessions = new Set<{ readonly isBusy: boolean }>();
  private hasBegun = false;

  constructor(private readonly workload: Workload) {}

  /** For a statement that continues nothing. */
  refuseIfBegun(): void {
    if (!this.hasBegun) return;
    throw new ShoalError('adminShutdown', 'the leader is shutting down', {
      hint: 'The statement was not run. Connect again, and send it again.',
    });
  }

  /** Resolves when nothing is under way, or at the deadline. */
  async run(deadline: AbortSignal): Promise<void> {
    this.hasBegun = true;
    while (this.isBusy && !deadline.aborted) await sleep(POLL_MS);
  }

  private get isBusy(): boolean {
    return this.workload.running.size > 0 || [...this.sessions].some(({ isBusy }) => isBusy);
  }
}
