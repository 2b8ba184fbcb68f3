import { UNKNOWN_ZONE, type Zone, zoneOfValue } from '../../pruning/zone.ts';
import type { StoredFile } from '../../storage/storage.ts';
import type { ScanSpec, Split } from '../../task/scan-spec.ts';
import type { Datum } from '../../types/datum.ts';
import { type Footer, findField } from './footer.ts';

export interface ScannedFile extends StoredFile {
  /** By their names in the table, the columns that come from its path, and NULL for those it lacks. */
  readonly partition: ReadonlyMap<string, Datum>;
  /** False once its statistics have been found false. */
  readonly trusted: boolean;
}

/** A row group. The node finds its chunks in its own copy of the footer. */
export interface ParquetSplit extends Split {
  readonly file: ScannedFile;
  readonly rowGroup: number;
}

export interface ParquetScanSpec extends ScanSpec {
  readonly format: 'parquet';
  readonly splits: readonly ParquetSplit[];
}

export function isParquetScan(spec: ScanSpec): spec is ParquetScanSpec {
  return spec.format === 'parquet';
}

/** What may be relied on about a column of the table in one row group. */
export function zoneIn(file: ScannedFile, footer: Footer, rowGroup: number, name: string): Zone {
  const value = file.partition.get(name);
  if (value !== undefined) return zoneOfValue(value);
  const field = findField(footer, name);
  if (!file.trusted || field?.kind !== 'flat') return UNKNOWN_ZONE;
  return footer.rowGroups[rowGroup].chunks[field.leaf].statistics;
}
