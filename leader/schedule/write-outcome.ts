import type { ColumnMetrics } from '../../shared/formats/iceberg/model.ts';
import type { TableSketch } from '../../shared/statistics/table-sketch.ts';
import type { QueryStatistics } from '../session/session.ts';

export interface WrittenFile {
  readonly path: string;
  readonly size: number;
  readonly rows: number;
  /** The bucket of an insert, null for NULL keys; or the group of a delete. */
  readonly group: number | null | undefined;
  readonly metrics: ReadonlyMap<number, ColumnMetrics>;
}

export interface TargetOutcome {
  readonly rows: number;
  /** Whole and durable. */
  readonly files: readonly WrittenFile[];
  readonly sketch?: TableSketch;
  /** Of a delete: the indexes of the files that lost rows. */
  readonly deletedFrom: readonly number[];
}

export interface WriteOutcome {
  /** For each target, in order. */
  readonly targets: readonly TargetOutcome[];
  readonly statistics: QueryStatistics;
}
