import type { FileLayout } from '../../shared/task/file-format.ts';
import type { Series } from '../../shared/task/write-spec.ts';
import type { Column, ColumnId } from './expr.ts';
import type { OrderKey, Query } from './plan.ts';

/** Splits rows by Iceberg's bucket transform of one of the target's columns. */
export interface Bucketing {
  readonly column: ColumnId;
  readonly count: number;
}

interface Target {
  /** What EXPLAIN calls it. */
  readonly name: string;
  /** A BOOLEAN column: only the rows where it is true go to this target. */
  readonly when?: ColumnId;
}

/** New data files of a table. Whatever their order or bucket, none passes through the leader. */
export interface InsertTarget extends Target {
  readonly kind: 'insert';
  readonly folder: string;
  readonly layout: FileLayout;
  /** One for each of the layout's fields, and of its type. */
  readonly columns: readonly ColumnId[];
  readonly bucketing?: Bucketing;
  /** In place of `bucketing`: no file has two values of these, and each tells its own. */
  readonly partitionBy?: readonly Column[];
  readonly order: readonly OrderKey[];
  readonly gathersStatistics: boolean;
}

/** Position deletes, a file for each bucket. A row that is named twice is deleted once. */
export interface DeleteTarget extends Target {
  readonly kind: 'delete';
  readonly folder: string;
  /** An INTEGER that indexes `files`, and a BIGINT position in that file. */
  readonly file: ColumnId;
  readonly position: ColumnId;
  /** Their recorded paths. Those with the same `group` may share a delete file. */
  readonly files: readonly { readonly path: string; readonly group: number }[];
  /** The message of the cardinality violation, if a row may not be named twice. */
  readonly refuseRepeats?: string;
}

/** Files for other programs. */
export interface ExportTarget extends Target {
  readonly kind: 'export';
  /** All rows go to one file of this very name, in order; or to many whose names start so. */
  readonly to: { readonly file: string } | Series;
  readonly layout: FileLayout;
  readonly columns: readonly ColumnId[];
  /** Under a prefix: each value gets a Hive folder, named after the column. */
  readonly partitionBy: readonly Column[];
  readonly order: readonly OrderKey[];
  /** Under a prefix: a file ends once another batch like its last would take it past this size. */
  readonly maxFileBytes?: number;
}

/** Writes nothing, and sketches the rows. */
export interface AnalyzeTarget extends Target {
  readonly kind: 'analyze';
  readonly fields: FileLayout['fields'];
  readonly columns: readonly ColumnId[];
}

export type WriteTarget = InsertTarget | DeleteTarget | ExportTarget | AnalyzeTarget;

/** Adds an integer column: `seed + step * ordinal`, once the rows are counted and ordinals reserved. */
export interface Numbering {
  readonly column: Column;
  readonly seed: bigint;
  readonly step: bigint;
  reserve(count: number): Promise<bigint>;
}

/** A query that runs once, and where its rows go. Targets name columns of its output. */
export interface Write {
  readonly query: Query;
  /** Each column has the type that it is stored in, and overflowing that is an error. */
  readonly numberings: readonly Numbering[];
  readonly targets: readonly WriteTarget[];
}
