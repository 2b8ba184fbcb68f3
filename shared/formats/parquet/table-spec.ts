// What a Parquet scan needs besides, if its files are those of an Iceberg table. It all travels with
// every query, so objects that several files have in common should be shared, not copied.

import { hash } from 'node:crypto';
import type { Zone } from '../../pruning/zone.ts';
import { type StoredFile, versionKey } from '../../storage/storage.ts';
import type { Datum } from '../../types/datum.ts';
import type { Field, PartitionValue } from '../iceberg/model.ts';

/** Gives ids to the columns of files that have none. A list's child is `element`. */
export interface MappedField {
  readonly id: number | undefined;
  readonly names: readonly string[];
  readonly children: readonly MappedField[];
}

/** A field, or half of a row's id: the `index` of its file, or its position there. */
export type ColumnOrigin = Field | 'fileIndex' | 'position';

/** The column of the scan that reads a field, if any does. */
export function columnOfField(origins: readonly ColumnOrigin[], id: number | undefined) {
  const column = origins.findIndex((origin) => typeof origin === 'object' && origin.id === id);
  return column < 0 ? undefined : column;
}

export interface TableReading {
  /** For each column of the scan. */
  readonly origins: readonly ColumnOrigin[];
  /** The top-level fields that are or hold the keys of equality deletes, dropped ones too. */
  readonly keyFields: readonly Field[];
  /** Without one, a file that has no ids is read by the fields' names. */
  readonly nameMapping?: readonly MappedField[];
  /** By field id: what a top-level field is in the files that lack it, if not NULL. */
  readonly defaults?: ReadonlyMap<number, Datum>;
}

export interface DeleteFile extends StoredFile {
  /** Absent for position deletes. */
  readonly equalityIds?: readonly number[];
}

export interface DeleteSet {
  readonly id: string;
  readonly files: readonly DeleteFile[];
}

/** It hashes their names, so make it once for a snapshot, not for each scan. */
export function deleteSetOf(files: readonly DeleteFile[]): DeleteSet {
  return { id: hash('sha1', files.map(versionKey).join('\0'), 'base64'), files };
}

/** A data file's place in its table. */
export interface TableMember {
  readonly index: number;
  /** Deleted ones included. */
  readonly rows: number;
  readonly partition: readonly PartitionValue[];
  /**
   * By column of the scan, what the manifest tells. Nodes judge a file by join keys and a Top-N's
   * bound alone, so other columns can be left out.
   */
  readonly zones?: readonly (Zone | undefined)[];
  /** The field that its rows ascend by, NULLs last. Nodes search it, so it must be sure. */
  readonly sortKey?: number;
  /** Those that apply to it, if any do. */
  readonly deletes?: DeleteSet;
  /** What position deletes call it, if not its path. */
  readonly recordedPath?: string;
}
