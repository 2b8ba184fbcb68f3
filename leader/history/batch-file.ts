// Two lines of JSON: a header, and the statements that its checksum covers.

import { createHash } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { PackedStatement } from './known-statement.ts';

const FORMAT_VERSION = 1;

const checksumOf = (text: string) => createHash('sha256').update(text).digest('hex');

export function encodeBatch(statements: readonly PackedStatement[]): Uint8Array {
  const body = JSON.stringify(statements);
  const header = JSON.stringify({ formatVersion: FORMAT_VERSION, checksum: checksumOf(body) });
  return Buffer.from(`${header}\n${body}\n`);
}

/** Throws if the file is damaged, or is a later release's. */
export function decodeBatch(bytes: Uint8Array): PackedStatement[] {
  const [header, body = ''] = new TextDecoder().decode(bytes).split('\n');
  const [, version, checksum] =
    /^{"formatVersion":(\d+)(?:,"checksum":"(\w+)")?/.exec(header) ?? [];
  if (Number(version) > FORMAT_VERSION) {
    const message = `it has format version ${version}, and this Shoal reads ${FORMAT_VERSION}`;
    throw new ShoalError('featureNotSupported', message);
  }
  if (checksum !== checksumOf(body)) throw new ShoalError('dataCorrupted', 'it is damaged');
  return JSON.parse(body);
}
