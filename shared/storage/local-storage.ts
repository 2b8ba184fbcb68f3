import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  openSync,
  read as readAt,
  readSync,
  statSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorMap, promisify } from 'node:util';
import { ShoalError } from '../errors/shoal-error.ts';
import { Pacer, SHORT_TURN_MS } from '../runtime/pacer.ts';
import { addCounters } from '../task/stream-report.ts';
import { isGlob } from './glob.ts';
import { expandGlob, isAbsence, isFile } from './local-glob.ts';
import {
  type Access,
  fileChanged,
  isImmutable,
  type ListedFile,
  type RangeRead,
  type Storage,
  type StoredFile,
} from './storage.ts';

const MAX_INLINE_BYTES = 128 * 1024;
const PIECE_BYTES = 1024 * 1024;
/** The longest tick of the clock that a kernel stamps files with. */
const CLOCK_TICK_MS = 10;

/** A writer can restore the modification time, but not the change time. */
function versionOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].map((part) => part.toString(36)).join('.');
}

function explain(error: unknown, path: string): unknown {
  if (!(error instanceof Error && 'errno' in error)) return error;
  const culprit = 'path' in error ? resolve(String(error.path)) : path;
  if (isAbsence(error)) return new ShoalError('undefinedFile', `file "${culprit}" does not exist`);
  const reason = getSystemErrorMap().get(Number(error.errno))?.[1] ?? error.message;
  return new ShoalError('ioError', `could not read "${culprit}": ${reason}`);
}

function describe(name: string, stats: BigIntStats): ListedFile {
  const path = resolve(name);
  if (stats.isDirectory()) {
    throw new ShoalError('ioError', `"${path}" is a directory, not a file`, {
      hint: `To read the files in it, use '${join(name, '**/*.parquet')}'.`,
    });
  }
  if (!stats.isFile()) throw new ShoalError('ioError', `"${path}" is not a regular file`);
  return { name, path, size: Number(stats.size), version: versionOf(stats) };
}

/**
 * Every query lists its files, and a trip through the thread pool costs several times the call
 * itself. So the calls are synchronous, in short turns.
 */
async function statMatches(pattern: string, signal: AbortSignal) {
  // A file whose very name holds wildcards wins over the glob.
  const names = isGlob(pattern) && !isFile(pattern) ? expandGlob(pattern) : [pattern];
  const found = new Map<string, BigIntStats>();
  const pacer = new Pacer(() => signal.throwIfAborted(), SHORT_TURN_MS);
  for (const name of names) {
    if (name !== undefined) found.set(name, statSync(name, { bigint: true }));
    if (pacer.isOver) await pacer.next();
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1));
}

async function list(pattern: string, signal: AbortSignal): Promise<ListedFile[]> {
  if (pattern === '' || pattern.includes('\0')) {
    throw new ShoalError('invalidParameterValue', `${JSON.stringify(pattern)} is not a file path`);
  }
  try {
    const start = Date.now();
    let found = await statMatches(pattern, signal);
    // Another write within the same tick would leave a version as it is: let the tick pass.
    if (found.some(([, { ctimeMs }]) => Math.abs(start - Number(ctimeMs)) <= CLOCK_TICK_MS)) {
      await sleep(CLOCK_TICK_MS);
      found = await statMatches(pattern, signal);
    }
    if (found.length > 0) return found.map(([name, stats]) => describe(name, stats));
    throw new ShoalError('undefinedFile', `no files match "${resolve(pattern)}"`);
  } catch (error) {
    throw explain(error, pattern);
  }
}

const readInto = promisify(readAt);

/** False if the file ends first. */
async function fill(descriptor: number, { offset, into }: RangeRead): Promise<boolean> {
  for (let filled = 0; filled < into.length; ) {
    const request = [descriptor, into, filled, into.length - filled, offset + filled] as const;
    const isSmall = into.length <= MAX_INLINE_BYTES;
    const bytesRead = isSmall ? readSync(...request) : (await readInto(...request)).bytesRead;
    if (bytesRead === 0) return false;
    filled += bytesRead;
  }
  return true;
}

/** Only large reads go through the thread pool: for other calls that trip is most of the cost. */
async function read(file: StoredFile, ranges: readonly RangeRead[]): Promise<void> {
  let descriptor: number | undefined;
  try {
    // Should the path have become a pipe, this must not wait for a writer.
    const opened = openSync(file.path, constants.O_RDONLY | constants.O_NONBLOCK);
    descriptor = opened;
    const fills = ranges.map((range) => fill(opened, range));
    await Promise.allSettled(fills);
    const complete = (await Promise.all(fills)).every(Boolean);
    if (isImmutable(file.version)) {
      if (complete) return;
      throw new ShoalError('dataCorrupted', `file "${file.path}" has been cut short`);
    }
    // Checked last, so that a write during the reads is caught too.
    if (!complete || versionOf(fstatSync(opened, { bigint: true })) !== file.version) {
      throw fileChanged(
        file,
        'Run the query again. Every node must see the same file, not a copy of it.',
      );
    }
  } catch (error) {
    throw explain(error, file.path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The file system. Relative paths start at this process's working directory. */
export function localStorage({ signal, counters }: Access): Storage {
  const storage: Storage = {
    list: (pattern) => list(pattern, signal),
    async read(file, ranges) {
      await read(file, ranges);
      const bytes = ranges.reduce((sum, { into }) => sum + into.length, 0);
      addCounters(counters, { ReadRequests: ranges.length, BytesRead: bytes });
    },
    async *stream(file) {
      for (let offset = 0; offset < file.size; offset += PIECE_BYTES) {
        signal.throwIfAborted();
        const into = Buffer.allocUnsafe(Math.min(PIECE_BYTES, file.size - offset));
        await storage.read(file, [{ offset, into }]);
        yield into;
      }
    },
  };
  return storage;
}
