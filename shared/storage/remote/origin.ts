import type { ListedFile } from '../storage.ts';
import type { Attempt } from './retries.ts';

export interface Reply {
  readonly status: number;
  header(name: string): string | undefined;
  /** Read it to its end, break off, or call `discard`. */
  readonly body: AsyncIterable<Uint8Array>;
  discard(): void;
}

/** What S3 and a web server do differently. */
export interface Origin {
  /** The files that match, or undefined if the pattern can only name one. */
  expand(pattern: string): Promise<ListedFile[] | undefined>;
  /**
   * The reply is a success, or else 416: the range was refused. Throws `Transient` where another
   * attempt may fare better.
   */
  get(location: string, range: string | undefined, attempt: Attempt): Promise<Reply>;
}

export const PARTIAL_CONTENT = 206;
export const RANGE_REFUSED = 416;

export function isUsable({ status }: Reply): boolean {
  return status === 200 || status === PARTIAL_CONTENT || status === RANGE_REFUSED;
}

/** Timed out, throttled, or a fault of the server's that passes. */
export function isPassing({ status }: Reply): boolean {
  return [408, 429, 500, 502, 503, 504].includes(status);
}

/** Where the body lies in the file, and the file's size if the reply tells it. */
export function extentOf(reply: Reply): { start: number; size: number | undefined } {
  const partial = reply.status === PARTIAL_CONTENT;
  const [, start = 0, size] = partial
    ? (/^bytes (\d+)-\d+\/(\d+)?/.exec(reply.header('content-range') ?? '') ?? [])
    : [undefined, 0, reply.header('content-length')];
  return { start: Number(start), size: size === undefined ? undefined : Number(size) };
}
