import { buffer } from 'node:stream/consumers';
import { ShoalError } from '../../errors/shoal-error.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import {
  type Access,
  type ListedFile,
  type RangeRead,
  type Spool,
  type Storage,
  type StoredFile,
  versionKey,
} from '../storage.ts';
import { download } from './download.ts';
import { findObject } from './find-object.ts';
import { type MergedRequest, mergeRanges } from './merge-ranges.ts';
import type { Origin } from './origin.ts';
import { decodeVersion } from './version.ts';

const MAX_WHOLE_MIB = 512;

/** The calls on one file since its requests last left. */
interface Batch {
  readonly calls: (readonly RangeRead[])[];
  /** For each call, the requests that it waits for. */
  readonly sent: Promise<Set<Promise<void>>[]>;
}

/** Gives each range its share of the bytes that lie at `start` in the file. */
function scatter(bytes: Uint8Array, start: number, ranges: readonly RangeRead[]): void {
  for (const { offset, into } of ranges) {
    const from = Math.max(start, offset);
    const to = Math.min(start + bytes.length, offset + into.length);
    if (from < to) copyBytes(bytes.subarray(from - start, to - start), into, from - offset);
  }
}

const onHeap: Spool = async (pieces) => {
  const bytes = await buffer(pieces);
  return (ranges) => scatter(bytes, 0, ranges);
};

/** Fills what it can from the file's known tail, and gives what is left to read. */
function beforeTail({ path, size, tail }: StoredFile, ranges: readonly RangeRead[]) {
  if (ranges.some(({ offset, into }) => !(offset >= 0 && offset + into.length <= size))) {
    throw new ShoalError('dataCorrupted', `file "${path}" refers to bytes beyond its end`);
  }
  if (!tail) return ranges;
  const start = size - tail.length;
  scatter(tail, start, ranges);
  return ranges
    .filter(({ offset }) => offset < start)
    .map(({ offset, into }) => ({ offset, into: into.subarray(0, start - offset) }));
}

/** Files behind HTTP, for one access. */
export class RemoteStorage implements Storage {
  private readonly batches = new Map<string, Batch>();
  /** The files of servers that ignore ranges. */
  private readonly wholes = new Map<string, ReturnType<Spool>>();

  constructor(
    private readonly origin: Promise<Origin>,
    private readonly access: Access,
  ) {}

  async list(pattern: string): Promise<ListedFile[]> {
    const origin = await this.origin;
    return (await origin.expand(pattern)) ?? [await findObject(origin, pattern, this.access)];
  }

  async read(file: StoredFile, ranges: readonly RangeRead[]): Promise<void> {
    const missing = beforeTail(file, ranges);
    if (missing.length === 0) return;
    if (decodeVersion(file.version).ignoresRanges) {
      return (await this.whole(file))(missing);
    }
    const { calls, sent } = this.batchFor(file);
    const call = calls.push(missing) - 1;
    for (const outcome of await Promise.allSettled((await sent)[call])) {
      if (outcome.status === 'rejected') throw outcome.reason;
    }
  }

  async *stream(file: StoredFile): AsyncIterable<Uint8Array> {
    const { size, tail } = file;
    const span = { start: 0, end: size - (tail?.length ?? 0) };
    yield* download(await this.origin, file, span, this.access);
    if (tail?.length) yield tail;
  }

  /** A batch takes in the calls that are made before the caller next waits. */
  private batchFor(file: StoredFile): Batch {
    const key = versionKey(file);
    const open = this.batches.get(key);
    if (open) return open;
    const calls: Batch['calls'] = [];
    const sent = this.origin.then((origin) => {
      this.batches.delete(key);
      const waits = calls.map(() => new Set<Promise<void>>());
      for (const request of mergeRanges(calls)) {
        const filled = this.fill(origin, file, request);
        for (const { call } of request.parts) waits[call].add(filled);
      }
      return waits;
    });
    this.batches.set(key, { calls, sent });
    return { calls, sent };
  }

  private async fill(origin: Origin, file: StoredFile, request: MergedRequest): Promise<void> {
    let at = request.start;
    for await (const piece of download(origin, file, request, this.access)) {
      scatter(piece, at, request.parts);
      at += piece.length;
    }
  }

  private whole(file: StoredFile): ReturnType<Spool> {
    if (file.size > MAX_WHOLE_MIB * 2 ** 20) {
      const message = `"${file.path}" is over ${MAX_WHOLE_MIB} MiB, and its server sends no ranges`;
      throw new ShoalError('programLimitExceeded', message, { hint: 'Download the file first.' });
    }
    const { spool = onHeap } = this.access;
    const whole = this.wholes.get(versionKey(file)) ?? spool(this.stream(file));
    this.wholes.set(versionKey(file), whole);
    return whole;
  }
}
