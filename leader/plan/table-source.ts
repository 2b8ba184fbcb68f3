import type { ScanColumn, ScanSpec } from '../../shared/task/scan-spec.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Range } from '../../shared/types/range.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import type { TableLayout } from '../profile/document.ts';
import type { ColumnId, Expr } from './expr.ts';

/** Over the whole table, before pruning. They may be false: no result may depend on them. */
export interface ColumnStatistics {
  readonly min?: Datum;
  readonly max?: Datum;
  /** Without `min` and `max`: bounds too loose to estimate by, but good for choosing a class. */
  readonly likelyRange?: Range;
  readonly nullCount?: number;
  /** An estimate. */
  readonly distinctCount?: number;
  /** Estimates: values that many rows hold, each with its share of all rows. */
  readonly commonValues?: readonly { readonly value: Datum; readonly share: number }[];
  /** For text: an estimate of a value's mean size. */
  readonly meanBytes?: number;
  /** The mean size of a row's value in the files, compressed. */
  readonly storedBytes?: number;
  /** Whether each file has one value or one range of them, which its partition tells. */
  readonly isPartition?: boolean;
  /** Whether each file holds one hash bucket of the values. */
  readonly isBucketed?: boolean;
}

export interface SourceColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly statistics: ColumnStatistics;
}

/** Of the rows that pass a scan's filters, only so many first ones are of use. */
export interface FirstRows {
  readonly rows: number;
  /** Empty if any rows will do. A key need not be a column of the scan. */
  readonly order: readonly {
    readonly column: ColumnId;
    readonly descending: boolean;
    readonly nullsFirst: boolean;
  }[];
}

export interface ScanRequest {
  readonly columns: readonly (ScanColumn & { readonly id: ColumnId; readonly field: number })[];
  /** Conjuncts over those columns. The source may skip by them; they are applied again anyway. */
  readonly filters: readonly Expr[];
  /** The places of the columns that the nodes will hold against a join's keys. */
  readonly keyed: readonly number[];
  /** The first key of a Top-N over the rows: the splits that lead by it had best come first. */
  readonly top?: SortKey;
  /** Only for a source that `isRemote`. */
  readonly first?: FirstRows;
  /** The stream cannot be run again, so the source may make no guess of its own. */
  readonly mustNotMiss?: boolean;
}

export interface ScanFilters extends Pick<ScanRequest, 'filters'> {
  readonly columns: readonly { readonly id: ColumnId; readonly field: number }[];
}

export interface ScanPlan {
  /** With the splits of all nodes; the scheduler deals them out. */
  readonly spec: ScanSpec;
  /** What pruning kept: `FilesRead`, `FilesTotal`, `RowGroupsRead`, `RowGroupsTotal`. */
  readonly counters: Counters;
  /** What the splits read of their files, if that does not depend on the columns. */
  readonly bytes?: number;
  /** For EXPLAIN: what a source that `isRemote` is asked, without the values. */
  readonly query?: string;
}

/** Where a table's rows may be taken to lie. */
export type StoredDistribution =
  /** Every split has a `bucket`: Iceberg's bucket of the column `field`, or 0 for NULL. */
  | { readonly style: 'key'; readonly field: number; readonly bucketCount: number }
  /** Any node may read all of it, rather than be sent its rows. */
  | { readonly style: 'all' };

/** The leader's side of a source, with its metadata fetched: only `fetch` does I/O. */
export interface TableSource {
  /** What EXPLAIN calls it. */
  readonly name: string;
  readonly rowCount: number;
  readonly columns: readonly SourceColumn[];
  readonly distribution?: StoredDistribution;
  /** Sources that share this object have the same rows and metadata. Without it, no plan is kept. */
  readonly version?: object;
  /**
   * Another database finds its rows. Each is dear to fetch, `rowCount` is a guess, and no two scans
   * need give the same rows or the same order.
   */
  readonly isRemote?: boolean;
  /** These three are for profiles alone, and mean what they do in `ScanFacts`. */
  meanFileBytes?(): number | undefined;
  layout?(): TableLayout;
  from?(): string | undefined;
  /**
   * Gets the metadata that is worth reading only once the filters are known. It must end before
   * `planScan` with the same filters, and may sharpen the statistics of `columns`.
   */
  fetch?(request: ScanFilters): Promise<void>;
  planScan(request: ScanRequest): ScanPlan;
  /**
   * A node found this file's statistics false. If the file is this source's, `columns` and
   * `planScan` do without them from now on, as do later sources over that version of the file.
   */
  distrust(path: string): void;
}
