import { randomUUID } from 'node:crypto';
import { isImmutable } from '../storage.ts';
import type { Reply } from './origin.ts';

/** What the `version` of a remote file holds. Unlike its `path`, it is never shown. */
interface RemoteVersion {
  /** The ETag, or else the time of the last change, or else empty. Without it, any will do. */
  readonly tag?: string;
  /** Set if the tag could outlast a change, so that no cache knows the version. */
  readonly nonce?: string;
  /** The whole URL, if it has parts that its path leaves out. */
  readonly location?: string;
  readonly ignoresRanges?: boolean;
}

/** Last-Modified counts in seconds: a file that young may change again under the same time. */
const SETTLED_MS = 2000;

export function encodeVersion(version: RemoteVersion): string {
  return JSON.stringify(version);
}

export function decodeVersion(version: string): RemoteVersion {
  return isImmutable(version) ? {} : JSON.parse(version);
}

/** Listings and replies differ in their quotes. */
export function bareTag(etag: string): string {
  return etag.replace(/^W\/|"/g, '');
}

export function tagOf(reply: Reply): string {
  return bareTag(reply.header('etag') ?? reply.header('last-modified') ?? '');
}

export function versionOf(reply: Reply): RemoteVersion {
  const timeOf = (header: string) => Date.parse(reply.header(header) ?? '');
  const reliable = reply.header('etag') || timeOf('date') - timeOf('last-modified') >= SETTLED_MS;
  return { tag: tagOf(reply), nonce: reliable ? undefined : randomUUID() };
}
