import type { StatementRecord } from './running.ts';

/** The upper bounds of a histogram's buckets, in seconds. */
export const BOUNDS = [
  0.001,
  0.005,
  0.01,
  0.025,
  0.05,
  0.1,
  0.25,
  0.5,
  1,
  2.5,
  5,
  10,
  30,
  60,
  300,
  1800,
  Infinity,
];

export class Durations {
  /** For each bound, how many were no longer. */
  readonly counts = BOUNDS.map(() => 0);
  seconds = 0;

  add(ms: number): void {
    const seconds = Math.max(ms, 0) / 1000;
    this.seconds += seconds;
    for (let at = BOUNDS.length - 1; at >= 0 && seconds <= BOUNDS[at]; at--) this.counts[at]++;
  }
}

/** Over the statements that have ended since the leader started. */
export class Totals {
  readonly outcomes: Record<string, number> = { success: 0, failed: 0, canceled: 0 };
  readonly elapsed = new Durations();
  /** Of those that needed the nodes. */
  readonly queued = new Durations();
  rows = 0;
  scannedBytes = 0;
  spilledBytes = 0;
  sliceSeconds = 0;

  add(record: StatementRecord): void {
    const { actual, startMs, endMs = startMs } = record;
    this.outcomes[record.status]++;
    this.elapsed.add(endMs - startMs);
    if (record.estimate) this.queued.add(record.queuedMs);
    this.rows += actual.rows;
    this.scannedBytes += actual.scanBytes;
    this.spilledBytes += record.spilledBytes;
    this.sliceSeconds += actual.sliceSeconds;
  }
}
