const FIRST_PAUSE_MS = 100;

/** The pause after some failures in a row. Processes that failed together do not return together. */
export function backOffMs(failures: number, mostMs: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** failures, mostMs) * (0.5 + Math.random() / 2);
}
