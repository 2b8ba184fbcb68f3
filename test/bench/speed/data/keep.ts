import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const passing: string[] = [];
process.once('exit', () => {
  for (const folder of passing) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder beside `path`, which does not outlast this process. */
export function folderBeside(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  const folder = mkdtempSync(`${path}.partial-`);
  passing.push(folder);
  return folder;
}

/**
 * A folder of `.cache/bench`, filled on first use. It is renamed only when whole, so that an
 * interrupted run leaves nothing that passes for data.
 */
export async function keptFolder(
  name: string,
  fill: (folder: string) => Promise<void>,
  { refill = false } = {},
) {
  const path = resolve('.cache/bench', name);
  if (refill) rmSync(path, { recursive: true, force: true });
  if (existsSync(path)) return path;
  console.error(`Making ${path}`);
  const partial = folderBeside(path);
  await fill(partial);
  // Another run may have made it meanwhile, and be reading it.
  if (!existsSync(path)) renameSync(partial, path);
  return path;
}
