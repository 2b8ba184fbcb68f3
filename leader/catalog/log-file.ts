// The files of the catalog, as docs/storage.md describes them.

import { createHash } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { VERSION } from '../../shared/version.ts';
import type { RecordChange } from './catalog-state.ts';
import type { CatalogObject } from './objects.ts';

const FORMAT_VERSION = 3;

/** An entry holds the changes of one commit, and a checkpoint those of all commits up to its own. */
export interface LogFile {
  readonly sequence: number;
  readonly transaction: string;
  /** Of an entry but the first: the transaction of the one before. */
  readonly previous?: string;
  /** Of the first entry. */
  readonly bucketCount?: number;
  /** Of an entry: its leader is about to remove the unused files that are older than this. */
  readonly sweepMs?: number;
  /** Of entry 1 of a restored warehouse: the last transaction that its restore point had. */
  readonly restores?: string;
  readonly changes: readonly RecordChange[];
}

export function entryPath(root: string, sequence: number): string {
  return `${root}/catalog/log/${String(sequence).padStart(20, '0')}.json`;
}

function checksumOf(content: object): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('hex');
}

/**
 * The lowest that can hold it. A reader of version 1 would pass over roles, and let anyone in. One of
 * version 2 would leave attachments out of its checkpoints, and take any secret for one of S3.
 */
function versionOf({ changes }: LogFile): number {
  const holds = (test: (object: CatalogObject) => boolean) =>
    changes.some(({ object }) => object && test(object));
  if (holds((it) => it.kind === 'attachment' || (it.kind === 'secret' && it.type !== undefined)))
    return 3;
  return holds(({ kind }) => kind === 'role' || kind === 'permissions') ? 2 : 1;
}

export function encodeLogFile(file: LogFile): Uint8Array {
  const content = { formatVersion: versionOf(file), ...file };
  return Buffer.from(`${JSON.stringify({ ...content, checksum: checksumOf(content) })}\n`);
}

export function damaged(path: string, fault: string): ShoalError {
  return new ShoalError('dataCorrupted', `the catalog file "${path}" is damaged: ${fault}`, {
    hint: 'Put that file back, or run shoal restore. Shoal changes nothing in the warehouse until then.',
  });
}

export function decodeLogFile(bytes: Uint8Array, path: string): LogFile {
  let parsed: LogFile & { formatVersion: number; checksum: string };
  try {
    parsed = { ...JSON.parse(new TextDecoder().decode(bytes)) };
  } catch {
    throw damaged(path, 'it is not JSON');
  }
  const { checksum, ...content } = parsed;
  if (content.formatVersion > FORMAT_VERSION) {
    const has = `the catalog file "${path}" has format version ${content.formatVersion}`;
    const message = `${has}, which is newer than Shoal ${VERSION} can read (version ${FORMAT_VERSION})`;
    throw new ShoalError('featureNotSupported', message, { hint: 'Upgrade Shoal.' });
  }
  if (checksum !== checksumOf(content)) throw damaged(path, 'its checksum does not match');
  return content;
}
