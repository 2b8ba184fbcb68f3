import type { ColumnMetrics, Field } from '../formats/iceberg/model.ts';
import type { TableSketch } from '../statistics/table-sketch.ts';
import type { Draft } from '../storage/writable.ts';
import type { Datum } from '../types/datum.ts';
import type { SqlType } from '../types/sql-type.ts';
import type { SortKey } from '../vectors/vector.ts';
import type { FileLayout } from './file-format.ts';

/** Files that an export numbers. */
export interface Series {
  readonly prefix: string;
  readonly suffix: string;
  /** Whether one slice fills them in turn. */
  readonly isSerial?: boolean;
}

/** How files are named: at random, as the one file that there is, or by their numbers. */
export type Destination = { readonly folder: string } | { readonly file: string } | Series;

export interface RowsOutput {
  readonly kind: 'rows';
  readonly to: Destination;
  readonly layout: FileLayout;
  /** Those that are written come first. Others may follow, to sort and partition by. */
  readonly order: readonly SortKey[];
  /** They lead the order, and each run of their values gets files of its own. */
  readonly partitionBy: readonly { readonly name: string; readonly type: SqlType }[];
  readonly maxFileBytes: number;
  readonly gathersStatistics: boolean;
}

/** From two columns: an index of `paths`, and a position in that file. */
export interface DeletesOutput {
  readonly kind: 'deletes';
  readonly to: Destination;
  readonly paths: readonly string[];
  readonly refuseRepeats?: string;
}

export interface SketchOutput {
  readonly kind: 'sketch';
  readonly fields: readonly Field[];
}

export type WriteOutput = RowsOutput | DeletesOutput | SketchOutput;

/** The bucket of a table's file, null for NULL keys; or its place in an export's order. */
export type FileGroup = number | null;

export interface WrittenFile {
  readonly path: string;
  readonly size: number;
  readonly rows: number;
  readonly group: FileGroup | undefined;
  /** Its rows' values of the output's `partitionBy`. */
  readonly partition?: readonly Datum[];
  readonly metrics: ReadonlyMap<number, ColumnMetrics>;
  /** Of an export's file, which the leader has yet to put at its path. */
  readonly draft?: Draft;
}

/** What some slices wrote for one target. */
export interface Written {
  readonly rows: number;
  /** Whole and durable. */
  readonly files: readonly WrittenFile[];
  readonly sketch?: TableSketch;
  /** Of deletes: the indexes of the files that lost rows. */
  readonly deletedFrom: readonly number[];
}
