import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Progress } from '../../client/connection.ts';
import { sizeOf } from './width.ts';

/** A statement that ends sooner shows no bar, and costs no further call. */
const QUIET_MS = 500;
const REFRESH_MS = 200;
const BAR_COLUMNS = 30;
const CLEAR_LINE = '\r\x1b[K';

/** Shows how far the session's statement has got, until the function returned is called. */
export function showProgress(connection: Connection): () => void {
  const startMs = performance.now();
  const controller = new AbortController();
  const { signal } = controller;
  let isShown = false;

  async function follow(): Promise<never> {
    for (let pauseMs = QUIET_MS; ; pauseMs = REFRESH_MS) {
      await sleep(pauseMs, undefined, { signal });
      const progress = await connection.progress(signal);
      signal.throwIfAborted();
      if (!progress) continue;
      const line = lineOf(progress, performance.now() - startMs);
      process.stderr.write(CLEAR_LINE + line.slice(0, sizeOf(process.stderr).columns - 1));
      isShown = true;
    }
  }
  // Whatever else stops it fails the statement too, which is where the user hears of it.
  follow().catch(() => {});

  return () => {
    controller.abort();
    if (isShown) process.stderr.write(CLEAR_LINE);
    isShown = false;
  };
}

function lineOf({ status, share }: Progress, elapsedMs: number): string {
  const percent = `${Math.floor(share * 100)}%`.padStart(4);
  const bar = '█'.repeat(Math.round(share * BAR_COLUMNS)).padEnd(BAR_COLUMNS, '░');
  return `${percent} ${bar} ${(elapsedMs / 1000).toFixed(1)} s ${status}`;
}
