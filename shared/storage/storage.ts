import { ShoalError } from '../errors/shoal-error.ts';
import type { Counters } from '../task/stream-report.ts';
import type { Confinement } from './fence.ts';
import type { Secret } from './secret.ts';

/** One version of a file. Whatever is cached under `path` and `version` stays true. */
export interface StoredFile {
  /** Absolute, so that it means the same on every node. */
  readonly path: string;
  readonly size: number;
  /** Only its storage can read it, and it may hold a secret. */
  readonly version: string;
  /** Its last bytes, if they have been fetched already. */
  readonly tail?: Uint8Array;
}

export interface ListedFile extends StoredFile {
  /** The path as the user would spell it: relative, if the pattern was. */
  readonly name: string;
}

export interface RangeRead {
  readonly offset: number;
  /** Filled to its end. */
  readonly into: Uint8Array;
}

/** Takes in a whole file, and gives the way to read parts of it. */
export type Spool = (
  pieces: AsyncIterable<Uint8Array>,
) => Promise<(ranges: readonly RangeRead[]) => void>;

/** On whose behalf files are read. */
export interface Access {
  readonly secrets: readonly Secret[];
  /** Absent for an administrator, and for the warehouse's own files. */
  readonly confinement?: Confinement;
  /** Aborts the requests that are under way. */
  readonly signal: AbortSignal;
  /** Where the storage counts its `ReadRequests` and `BytesRead`. */
  readonly counters: Counters;
  /** SET threads. Many raise the requests that one host gets at once. */
  readonly threads?: number;
  /** For the files of servers that ignore ranges. Without it they are held on the heap. */
  readonly spool?: Spool;
}

/** A place that holds files. Every failure is a `ShoalError` that names the file. */
export interface Storage {
  /** The file at a path, or the files that match a glob in the order of their names. Never none. */
  list(pattern: string): Promise<ListedFile[]>;
  /** Fails unless the file is still at that version. Once settled, it writes no more. */
  read(file: StoredFile, ranges: readonly RangeRead[]): Promise<void>;
  /** The whole file in order, in pieces that the reader may keep. It too checks the version. */
  stream(file: StoredFile): AsyncIterable<Uint8Array>;
}

/** The version of a file that never changes, which reading does not check. */
const IMMUTABLE = 'immutable';

/** `edition` tells it from other files that have had its path, if there may be any. */
export function immutableFile(path: string, size: number, edition = ''): StoredFile {
  return { path, size, version: IMMUTABLE + edition };
}

export function isImmutable(version: string): boolean {
  return version.startsWith(IMMUTABLE);
}

export function fileChanged({ path }: StoredFile, hint = 'Run the query again.'): ShoalError {
  return new ShoalError('ioError', `file "${path}" changed while the query was running`, { hint });
}

export function versionKey({ path, version }: StoredFile): string {
  return `${version}\0${path}`;
}
