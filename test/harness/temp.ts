import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new, empty folder. `temp-root.mjs` removes it when the run ends. */
export function tempDir(): string {
  return mkdtempSync(join(tmpdir(), 'dir-'));
}
