import { constants } from 'node:os';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { forTerminal } from './printable.ts';

const cleanups: (() => unknown)[] = [];
let exiting: Promise<never> | undefined;

/** Runs however the command ends, after the cleanups that are registered later. */
export function atExit(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** The first call decides the status. */
export function exit(status: number): Promise<never> {
  exiting ??= Promise.resolve().then(async () => {
    for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
      await Promise.allSettled([cleanup()]);
    }
    // Writes to a pipe may still be on their way, and `process.exit` would drop them.
    await new Promise((resolve) => process.stderr.write('', resolve));
    process.exit(status);
  });
  return exiting;
}

/** The same signal, sent again, ends the process at once. `drain` delays only a SIGTERM's exit. */
export function exitOnSignals(status?: number, drain?: () => Promise<void> | undefined): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const end = () => exit(status ?? 128 + constants.signals[signal]);
    process.once(signal, async () => {
      if (drain && signal === 'SIGTERM') {
        process.once(signal, end);
        await drain();
      }
      await end();
    });
  }
}

/** Says nothing of the failures that shutting down causes. */
export function reportError(error: unknown): void {
  if (exiting) return;
  if (error instanceof ShoalError) {
    // A message may quote data.
    const text = `ERROR ${error.sqlState}: ${error.message}${error.hint ? `\nHINT: ${error.hint}` : ''}`;
    console.error(process.stderr.isTTY ? forTerminal(text) : text);
  } else {
    console.error(error);
  }
}
