import type { Secret } from './secret.ts';
import type { WritableStorage } from './writable.ts';
import { writableStorageFor } from './writable-for.ts';

const TIMEOUT_MS = 10_000;

/** For clearing up, which goes on after a cancel, but not for long. */
export function quietStorageFor(path: string, secrets: readonly Secret[]): WritableStorage {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return writableStorageFor(path, { secrets, signal, counters: {} });
}

/** Clears up after a failure, whose error matters more than any of its own. */
export async function removeQuietly(
  files: readonly { readonly path: string }[],
  secrets: readonly Secret[],
): Promise<void> {
  if (files.length === 0) return;
  const paths = files.map((file) => file.path);
  await quietStorageFor(paths[0], secrets)
    .remove(paths)
    .catch(() => {});
}
