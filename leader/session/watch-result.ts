import type { StatementResult } from './session.ts';

interface Watcher {
  /** The rows have all been read, or never will be. It may be called twice. */
  onEnd(): void;
  onFailure(): void;
}

/** A query runs as its rows are read, which may be long after its statement has returned. */
export function watchResult(
  result: StatementResult,
  signal: AbortSignal,
  { onEnd, onFailure }: Watcher,
): StatementResult {
  const { batches } = result;
  if (!(Symbol.asyncIterator in batches) || signal.aborted) {
    onEnd();
    return result;
  }
  signal.addEventListener('abort', onEnd);
  async function* watched() {
    try {
      yield* batches;
    } catch (error) {
      // A client that has read enough has done no wrong.
      if (!signal.aborted) onFailure();
      throw error;
    } finally {
      signal.removeEventListener('abort', onEnd);
      onEnd();
    }
  }
  return { ...result, batches: watched() };
}
