import { UNKNOWN_ZONE, type Zone, zoneOfValue } from '../../pruning/zone.ts';
import type { StoredFile } from '../../storage/storage.ts';
import type { ScanColumn, ScanSpec, Split } from '../../task/scan-spec.ts';
import type { Datum } from '../../types/datum.ts';
import { type Footer, findField } from './footer.ts';
import type { TableMember, TableReading } from './table-spec.ts';
import { widenZone } from './widening.ts';

export interface ScannedFile extends StoredFile {
  /** By their names in the table, the columns that come from its path, and NULL for those it lacks. */
  readonly partition: ReadonlyMap<string, Datum>;
  /** False once its statistics have been found false. */
  readonly trusted: boolean;
  /** Set for the files of an Iceberg table, whose `partition` is empty. */
  readonly member?: TableMember;
}

/** A row group. The node finds its chunks in its own copy of the footer. */
export interface ParquetSplit extends Split {
  readonly file: ScannedFile;
  readonly rowGroup: number;
}

/** A file that the leader has not opened. The node that gets it finds its row groups. */
export interface UnopenedSplit extends Split {
  readonly file: ScannedFile;
  readonly rowGroup?: undefined;
  /** Set if the leader has seen its footer after all, and counted it: how many row groups it has. */
  readonly rowGroups?: number;
  /** Lets nodes share a large file: the split has the row groups that begin among these rows. */
  readonly share?: { readonly start: number; readonly end: number };
}

/** The rows that a split of a table's file stands for, until the file is opened. */
export function rowsInShare({ rows }: TableMember, share: UnopenedSplit['share']): number {
  return Math.min(share?.end ?? Infinity, rows) - (share?.start ?? 0);
}

/**
 * Counts how many fewer rows the opened shares had. It comes to zero over a whole file, so what is
 * left lay in shares that were skipped.
 */
export const SHARE_SHORTFALL = 'ShareShortfall';

export function rowGroupSplits(split: UnopenedSplit, footer: Footer): ParquetSplit[] {
  const { id, file, bucket, share } = split;
  const splits: ParquetSplit[] = [];
  for (const [rowGroup, { firstRow, rows }] of footer.rowGroups.entries()) {
    if (share && (firstRow < share.start || firstRow >= share.end)) continue;
    splits.push({ id: `${id}.${rowGroup}`, weight: rows, bucket, file, rowGroup });
  }
  return splits;
}

export interface ParquetScanSpec extends ScanSpec {
  readonly format: 'parquet';
  readonly splits: readonly (ParquetSplit | UnopenedSplit)[];
  /** Set for an Iceberg table. Its splits are unopened. */
  readonly table?: TableReading;
}

export function isParquetScan(spec: ScanSpec): spec is ParquetScanSpec {
  return spec.format === 'parquet';
}

/** What is known of a column of the table before the file is opened. */
export function zoneByPath({ partition }: ScannedFile, { name }: Pick<ScanColumn, 'name'>): Zone {
  const value = partition.get(name);
  return value === undefined ? UNKNOWN_ZONE : zoneOfValue(value);
}

/** What may be relied on about a column of the table in one row group. */
export function zoneIn(
  file: ScannedFile,
  footer: Footer,
  rowGroup: number,
  { name, type }: Pick<ScanColumn, 'name' | 'type'>,
): Zone {
  const value = file.partition.get(name);
  if (value !== undefined) return zoneOfValue(value);
  const field = findField(footer, name);
  if (!file.trusted || field?.kind !== 'flat') return UNKNOWN_ZONE;
  return widenZone(footer.rowGroups[rowGroup].chunkOf(field).statistics, field.type, type);
}
