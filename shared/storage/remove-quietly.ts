import type { Secret } from './secret.ts';
import { writableStorageFor } from './writable-for.ts';

const TIMEOUT_MS = 10_000;

/** Clears up after a failure, whose error matters more than any of its own. */
export async function removeQuietly(
  files: readonly { readonly path: string }[],
  secrets: readonly Secret[],
): Promise<void> {
  if (files.length === 0) return;
  const paths = files.map((file) => file.path);
  const access = { secrets, signal: AbortSignal.timeout(TIMEOUT_MS), counters: {} };
  await writableStorageFor(paths[0], access)
    .remove(paths)
    .catch(() => {});
}
