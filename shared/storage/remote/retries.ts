import { setTimeout as sleep } from 'node:timers/promises';
import { ShoalError } from '../../errors/shoal-error.ts';
import { addCounters } from '../../task/stream-report.ts';
import type { Access } from '../storage.ts';

const MAX_ATTEMPTS = 8;
const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 10_000;
const FIRST_TIMEOUT_MS = 5000;
const MAX_TIMEOUT_MS = 30_000;
/** Attempts that time out would take minutes to run out. */
const PATIENCE_MS = 60_000;

/** A failure that the next attempt may not meet. */
export class Transient extends Error {
  constructor(
    reason: string,
    /** How long the server asked us to stay away. */
    readonly pauseMs = 0,
  ) {
    super(reason);
  }
}

export interface Attempt {
  /** What errors call the file. */
  readonly path: string;
  readonly access: Access;
  readonly verb: 'read' | 'write';
  /** How long the server may stay silent. */
  readonly timeoutMs: number;
}

/** The attempts at one request: each follows a longer pause, and is given more time. */
export class Retries implements Attempt {
  private failures = 0;
  private firstFailureAt = 0;

  constructor(
    readonly path: string,
    readonly access: Access,
    readonly verb: Attempt['verb'] = 'read',
  ) {}

  get timeoutMs(): number {
    return Math.min(FIRST_TIMEOUT_MS * 2 ** this.failures, MAX_TIMEOUT_MS);
  }

  async run<T>(work: (attempt: Attempt) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work(this);
      } catch (error) {
        await this.recover(error);
      }
    }
  }

  /** Part of the body has come, so what is left is a new request. */
  progressed(): void {
    this.failures = 0;
  }

  /** Waits until it is time for the next attempt, or throws if there is to be none. */
  async recover(error: unknown): Promise<void> {
    const { signal, counters } = this.access;
    signal.throwIfAborted();
    if (!(error instanceof Transient)) throw error;
    if (this.failures++ === 0) this.firstFailureAt = performance.now();
    if (this.failures === MAX_ATTEMPTS || performance.now() - this.firstFailureAt > PATIENCE_MS) {
      const message = `could not ${this.verb} "${this.path}" in ${this.failures} attempts: ${error.message}`;
      throw new ShoalError('ioError', message, { isTransient: true });
    }
    addCounters(counters, { ReadRetries: 1 });
    // Requests that failed together must not return together.
    const backoffMs = FIRST_PAUSE_MS * 2 ** (this.failures - 1) * (0.5 + Math.random() / 2);
    const pauseMs = Math.min(Math.max(backoffMs, error.pauseMs), MAX_PAUSE_MS);
    await sleep(pauseMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
