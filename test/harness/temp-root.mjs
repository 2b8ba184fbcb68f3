import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives a run, and every process that it starts, a temporary folder that goes with the run. */
export function setup() {
  const root = mkdtempSync(join(tmpdir(), 'shoal-test-'));
  process.env.TMPDIR = root;
  process.once('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
}
