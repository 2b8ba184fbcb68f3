import { ShoalError } from '../../errors/shoal-error.ts';
import { publicPath } from '../public-path.ts';
import type { Access, ListedFile } from '../storage.ts';
import { extentOf, type Origin, PARTIAL_CONTENT, RANGE_REFUSED, type Reply } from './origin.ts';
import { type Attempt, Retries, Transient } from './retries.ts';
import { encodeVersion, versionOf } from './version.ts';

/** Enough for most Parquet footers. */
const TAIL_BYTES = 64 * 1024;
/** The most that is kept of a file that a server sends whole, unasked. */
const MAX_KEPT_BYTES = 4 * 1024 * 1024;

async function measure(reply: Reply): Promise<{ size: number; tail?: Uint8Array }> {
  const { start, size } = extentOf(reply);
  if (size !== undefined && size - start > MAX_KEPT_BYTES) {
    reply.discard();
    return { size };
  }
  const pieces: Uint8Array[] = [];
  let end = start;
  for await (const piece of reply.body) {
    end += piece.length;
    if (end - start <= MAX_KEPT_BYTES) pieces.push(piece);
  }
  if (size !== undefined && end !== size) throw new Transient('the reply was cut short');
  return { size: end, tail: end - start <= MAX_KEPT_BYTES ? Buffer.concat(pieces) : undefined };
}

async function fetchTail(origin: Origin, location: string, attempt: Attempt): Promise<Reply> {
  const reply = await origin.get(location, `bytes=-${TAIL_BYTES}`, attempt);
  if (reply.status !== RANGE_REFUSED) return reply;
  // The file is empty, or the server counts no range from the end.
  reply.discard();
  const whole = await origin.get(location, undefined, attempt);
  if (whole.status !== RANGE_REFUSED) return whole;
  whole.discard();
  throw new ShoalError('ioError', `could not read "${attempt.path}": HTTP ${RANGE_REFUSED}`);
}

/**
 * Learns a file's size and version by asking for its end. A HEAD would take as long and bring
 * nothing, and signed URLs refuse it.
 */
export function findObject(origin: Origin, location: string, access: Access): Promise<ListedFile> {
  const path = publicPath(location);
  return new Retries(path, access).run(async (attempt) => {
    const reply = await fetchTail(origin, location, attempt);
    const ranged = reply.status === PARTIAL_CONTENT || reply.header('accept-ranges') === 'bytes';
    const version = encodeVersion({
      ...versionOf(reply),
      location: location === path ? undefined : location,
      ignoresRanges: ranged ? undefined : true,
    });
    return { name: path, path, version, ...(await measure(reply)) };
  });
}
