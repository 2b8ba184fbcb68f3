import { type Access, fileChanged, type StoredFile } from '../storage.ts';
import { extentOf, type Origin, RANGE_REFUSED } from './origin.ts';
import { Retries, Transient } from './retries.ts';
import { decodeVersion, tagOf } from './version.ts';

/** From `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The bytes of a span, in order. After a fault it goes on from where it was. */
export async function* download(
  origin: Origin,
  file: StoredFile,
  { start, end }: Span,
  access: Access,
): AsyncIterable<Uint8Array> {
  const { tag, location = file.path } = decodeVersion(file.version);
  const retries = new Retries(file.path, access);
  for (let next = start; next < end; ) {
    try {
      const reply = await origin.get(location, `bytes=${next}-${end - 1}`, retries);
      let { start: at, size = file.size } = extentOf(reply);
      const isOther = tag !== undefined && tagOf(reply) !== tag;
      if (reply.status === RANGE_REFUSED || size !== file.size || isOther) {
        reply.discard();
        throw fileChanged(file);
      }
      // A server may send more than was asked for, up to the whole file.
      for await (const piece of reply.body) {
        if (at > next || at >= end) break;
        const wanted = piece.subarray(next - at, end - at);
        at += piece.length;
        if (wanted.length === 0) continue;
        next += wanted.length;
        retries.progressed();
        yield wanted;
      }
      if (next < end) throw new Transient('the reply was cut short');
    } catch (error) {
      if (next < end) await retries.recover(error);
    }
  }
}
