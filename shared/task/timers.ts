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

/** Times work that pauses, without its pauses. */
export function* timed<Pause, Result>(
  work: Iterator<Pause, Result>,
  counters: Counters,
  name: string,
): Generator<Pause, Result> {
  for (;;) {
    const started = startTimer();
    const step = work.next();
    addTime(counters, name, started);
    if (step.done) return step.value;
    yield step.value;
  }
}

/** Milliseconds on a clock that all the threads of a process share. */
export function processClock(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
