// Work that cannot pause, such as a kernel's sort of one list, can still be abandoned.

import { ShoalError } from './shoal-error.ts';

/** Unwinds the work of a job that has been told to stop. It is no failure of that job. */
export class Stopped extends ShoalError {
  constructor() {
    super('queryCanceled', 'the work was stopped');
  }
}

/** A loop of cheap rounds checks when its counter has none of these bits. */
export const STOP_CHECK_MASK = 0xffff;

interface StopFlag {
  isStopped(): boolean;
}

let current: StopFlag | undefined;

/** Runs synchronous work, in which `checkStopped` goes by that flag. */
export function stoppableBy<T>(flag: StopFlag, work: () => T): T {
  current = flag;
  try {
    return work();
  } finally {
    current = undefined;
  }
}

/** Call between the parts of anything that may take long. Outside `stoppableBy` it does nothing. */
export function checkStopped(): void {
  if (current?.isStopped()) throw new Stopped();
}

/** For a loop that moves through an array by uneven steps. */
export function checkStoppedBetween(from: number, to: number): void {
  if ((from ^ to) > STOP_CHECK_MASK) checkStopped();
}
