import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { condaPython } from '../../harness/conda.ts';

const ROWS = 20_000_000;
export const FILES = resolve(`.cache/needle/${ROWS}`);
export const OBJECTS = resolve('.cache/needle/minio');

/** Renamed only when whole, so that an interrupted run leaves nothing that passes for data. */
export function generateFiles(): void {
  if (existsSync(FILES)) return;
  const python = condaPython('pyarrow', ['pyarrow=23', 'numpy'], 'SHOAL_PYARROW_PYTHON');
  console.error(`Generating people and addresses into ${FILES}`);
  const partial = `${FILES}.partial`;
  for (const stale of [partial, OBJECTS]) rmSync(stale, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  execFileSync(python, ['test/bench/needle/generate.py', `${ROWS}`, partial]);
  renameSync(partial, FILES);
}
