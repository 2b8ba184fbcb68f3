// A backup's own files, as docs/backup.md describes them.

import { createHash } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { VERSION } from '../../shared/version.ts';
import { decodeLogFile, encodeLogFile, type LogFile } from '../catalog/log-file.ts';
import type { ObjectId } from '../catalog/objects.ts';
import { TABLES_FOLDER } from '../catalog/own-paths.ts';

const FORMAT_VERSION = 1;
const NEWLINE = 0x0a;
const TABLE_FILE = new RegExp(`^${TABLES_FOLDER}/[\\w-]+/(data|metadata)/\\w[\\w.-]*$`);

/** Says whose backup a place holds, from before the first file is copied. */
export interface Label {
  readonly warehouseId: string;
}

export interface SavedFile {
  /** The same in the warehouse and in the backup, relative to either. */
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
}

export interface SavedTable {
  readonly id: ObjectId;
  /** Its newest version, and the oldest if VACUUM has expired any. */
  readonly newest: string;
  readonly oldest?: string;
  readonly files: readonly SavedFile[];
}

/** The warehouse as of one commit. */
export interface RestorePoint extends Label {
  readonly takenMs: number;
  readonly bucketCount: number;
  /** In the form of a checkpoint, and so under the catalog's own format version. */
  readonly catalog: LogFile;
  readonly tables: readonly SavedTable[];
}

export const filesOf = ({ tables }: RestorePoint) => tables.flatMap(({ files }) => files);

export function damagedInBackup(path: string, fault: string, hint: string): ShoalError {
  return new ShoalError('dataCorrupted', `the backup's file "${path}" ${fault}`, { hint });
}

export function encodeLabel(label: Label): Uint8Array {
  return withHeader([lineOf(label)]);
}

export function decodeLabel(bytes: Uint8Array, path: string): Label {
  const hint = 'Its restore points can still be restored. Back up to a new place.';
  return JSON.parse(checkedLines(bytes, path, hint)[0].toString());
}

/** A line for each table, since a string cannot hold the names of millions of files. */
export function encodePoint({ catalog, tables, ...facts }: RestorePoint): Uint8Array {
  return withHeader([lineOf(facts), encodeLogFile(catalog), ...tables.map(lineOf)]);
}

export function decodePoint(bytes: Uint8Array, path: string): RestorePoint {
  const hint = 'Remove it. The other restore points do not need it.';
  const [facts, catalog, ...tables] = checkedLines(bytes, path, hint);
  const point: RestorePoint = {
    ...JSON.parse(facts.toString()),
    catalog: decodeLogFile(catalog, path),
    tables: tables.map((line) => JSON.parse(line.toString())),
  };
  const stray = filesOf(point).find(({ name }) => !TABLE_FILE.test(name));
  if (stray) throw damagedInBackup(path, `names "${stray.name}", which is no table's file`, hint);
  return point;
}

const lineOf = (content: object) => Buffer.from(`${JSON.stringify(content)}\n`);

const sha256Of = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

function withHeader(lines: readonly Uint8Array[]): Uint8Array {
  const body = Buffer.concat(lines);
  return Buffer.concat([lineOf({ formatVersion: FORMAT_VERSION, checksum: sha256Of(body) }), body]);
}

/** The lines after the header. */
function checkedLines(bytes: Uint8Array, path: string, hint: string): Buffer[] {
  const [first, ...lines] = splitLines(Buffer.from(bytes));
  let header: { formatVersion: number; checksum: string };
  try {
    header = { ...JSON.parse(String(first)) };
  } catch {
    throw damagedInBackup(path, 'is damaged: it does not begin with JSON', hint);
  }
  if (header.formatVersion > FORMAT_VERSION) {
    const has = `the backup's file "${path}" has format version ${header.formatVersion}`;
    const message = `${has}, which is newer than Shoal ${VERSION} can read (version ${FORMAT_VERSION})`;
    throw new ShoalError('featureNotSupported', message, { hint: 'Upgrade Shoal.' });
  }
  if (header.checksum === sha256Of(bytes.subarray(first.length))) return lines;
  throw damagedInBackup(path, 'is damaged: its checksum does not match', hint);
}

function* splitLines(bytes: Buffer): Iterable<Buffer> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}
