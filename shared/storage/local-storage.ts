import type { BigIntStats } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorMap } from 'node:util';
import { ShoalError } from '../errors/shoal-error.ts';
import { isGlob } from './glob.ts';
import { expandGlob } from './local-glob.ts';
import { mapBounded } from './map-bounded.ts';
import type { ListedFile, RangeRead, Storage, StoredFile } from './storage.ts';

const PARALLEL_STATS = 64;
/** The longest tick of the clock that a kernel stamps files with. */
const CLOCK_TICK_MS = 10;

/** A writer can restore the modification time, but not the change time. */
function versionOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].map((part) => part.toString(36)).join('.');
}

function explain(error: unknown, path: string): unknown {
  if (!(error instanceof Error && 'errno' in error)) return error;
  const { code, errno = 0, path: culprit = path }: NodeJS.ErrnoException = error as Error;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new ShoalError('undefinedFile', `file "${path}" does not exist`);
  }
  const reason = getSystemErrorMap().get(errno)?.[1] ?? error.message;
  return new ShoalError('ioError', `could not read "${culprit}": ${reason}`);
}

function isMissing(error: unknown): boolean {
  return error instanceof ShoalError && error.condition === 'undefinedFile';
}

async function describe(name: string): Promise<ListedFile> {
  const path = resolve(name);
  const inspect = () =>
    stat(path, { bigint: true }).catch((error) => Promise.reject(explain(error, path)));
  let stats = await inspect();
  // Another write within the same tick would leave the version as it is: let the tick pass.
  if (Math.abs(Date.now() - Number(stats.ctimeMs)) <= CLOCK_TICK_MS) {
    stats = await sleep(CLOCK_TICK_MS).then(inspect);
  }
  if (stats.isDirectory()) {
    throw new ShoalError('ioError', `"${path}" is a directory, not a file`, {
      hint: `To read the files in it, use '${join(name, '**/*.parquet')}'.`,
    });
  }
  if (!stats.isFile()) throw new ShoalError('ioError', `"${path}" is not a regular file`);
  return { name, path, size: Number(stats.size), version: versionOf(stats) };
}

async function list(pattern: string, signal: AbortSignal): Promise<ListedFile[]> {
  if (pattern === '' || pattern.includes('\0')) {
    throw new ShoalError('invalidParameterValue', `${JSON.stringify(pattern)} is not a file path`);
  }
  try {
    // A file whose very name holds wildcards wins over the glob.
    return [await describe(pattern)];
  } catch (error) {
    if (!isGlob(pattern) || !isMissing(error)) throw error;
  }
  const names = await expandGlob(pattern, signal).catch((error) =>
    Promise.reject(explain(error, pattern)),
  );
  if (names.length === 0) {
    throw new ShoalError('undefinedFile', `no files match "${resolve(pattern)}"`);
  }
  return mapBounded(names, PARALLEL_STATS, describe);
}

/** False if the file ends first. */
async function fill(handle: FileHandle, { offset, into }: RangeRead): Promise<boolean> {
  for (let filled = 0; filled < into.length; ) {
    const { bytesRead } = await handle.read(into, filled, into.length - filled, offset + filled);
    if (bytesRead === 0) return false;
    filled += bytesRead;
  }
  return true;
}

async function read(file: StoredFile, ranges: readonly RangeRead[]): Promise<void> {
  let handle: FileHandle | undefined;
  try {
    const opened = await open(file.path);
    handle = opened;
    const fills = ranges.map((range) => fill(opened, range));
    await Promise.allSettled(fills);
    const complete = (await Promise.all(fills)).every(Boolean);
    // Checked last, so that a write during the reads is caught too.
    if (!complete || versionOf(await opened.stat({ bigint: true })) !== file.version) {
      throw new ShoalError('ioError', `file "${file.path}" changed while the query was running`, {
        hint: 'Run the query again. Every node must see the same file, not a copy of it.',
      });
    }
  } catch (error) {
    throw explain(error, file.path);
  } finally {
    await handle?.close();
  }
}

/** The file system. Relative paths start at this process's working directory. */
export const LOCAL_STORAGE: Storage = { list, read };
