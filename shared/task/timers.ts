import { PROFILING } from './profiling.ts';
import type { Counters } from './stream-report.ts';

/** For `addTime`. */
export function startTimer(): number {
  return PROFILING ? performance.now() : 0;
}

/** Adds the milliseconds since `started` to a counter. */
export function addTime(counters: Counters, name: string, started: number): void {
  if (PROFILING) counters[name] = (counters[name] ?? 0) + performance.now() - started;
}

/** Milliseconds on a clock that all the threads of a process share. */
export function processClock(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
