import { assert } from '../../shared/errors/assert.ts';
import type { Chunk, Footer } from '../../shared/formats/parquet/footer.ts';
import type { ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import type { FlatField } from '../../shared/formats/parquet/schema.ts';
import { isStoredAs, widenZone } from '../../shared/formats/parquet/widening.ts';
import { UNKNOWN_ZONE, type Zone, zoneOfValue } from '../../shared/pruning/zone.ts';
import type { OpenFile } from '../../shared/storage/open-file.ts';
import { versionKey } from '../../shared/storage/storage.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import { isBinary, type SqlType } from '../../shared/types/sql-type.ts';
import type { ColumnSource, FileColumns } from './file-columns.ts';

/** A row group whose turn has come. */
export interface RowGroupVisit {
  readonly split: ParquetSplit;
  readonly contents: FileColumns;
  readonly file: OpenFile;
}

/** A column of the scan that is one chunk of the file. */
export interface FlatColumn {
  readonly column: ScanColumn;
  readonly field: FlatField;
  readonly chunk: Chunk;
}

function haveSameValues(stored: SqlType, wanted: SqlType): boolean {
  return isStoredAs(stored, wanted) && isBinary(stored) === isBinary(wanted);
}

/** A row group as one scan sees it: its columns go by their places in the scan. */
export class RowGroup {
  readonly split: ParquetSplit;
  readonly footer: Footer;
  readonly file: OpenFile;
  readonly rows: number;
  /** The column that its rows ascend by. */
  readonly sortKey: number | undefined;
  readonly sources: readonly ColumnSource[];
  private readonly described: Footer['rowGroups'][number];

  constructor(
    { split, contents, file }: RowGroupVisit,
    readonly columns: readonly ScanColumn[],
  ) {
    this.split = split;
    this.file = file;
    this.footer = contents.footer;
    this.sources = contents.sources;
    this.sortKey = contents.sortKey;
    this.described = this.footer.rowGroups[split.rowGroup];
    this.rows = this.described.rows;
  }

  readonly zoneOf = (index: number): Zone => {
    const source = this.sources[index];
    if (source.kind === 'constant') return zoneOfValue(source.value);
    const flat = this.trusted(index);
    return flat
      ? widenZone(flat.chunk.statistics, flat.field.type, flat.column.type)
      : UNKNOWN_ZONE;
  };

  flat(index: number): FlatColumn | undefined {
    const source = this.sources[index];
    if (source.kind !== 'stored' || source.field.kind !== 'flat') return undefined;
    const { field } = source;
    return { column: this.columns[index], field, chunk: this.described.chunkOf(field) };
  }

  stored(index: number) {
    const source = this.sources[index];
    assert(source.kind === 'stored', 'only what is stored is read');
    return { field: source.field, chunk: this.described.chunkOf(source.field) };
  }

  /** A column whose guides can be believed, and speak of values as the table has them. */
  guided(index: number): FlatColumn | undefined {
    const flat = this.trusted(index);
    return flat && haveSameValues(flat.field.type, flat.column.type) ? flat : undefined;
  }

  /** The same column in the next row group, or else the one before. */
  neighbourOf({ field }: FlatColumn): Chunk | undefined {
    const { rowGroups } = this.footer;
    const { rowGroup } = this.split;
    return (rowGroups[rowGroup + 1] ?? rowGroups[rowGroup - 1])?.chunkOf(field);
  }

  private trusted(index: number): FlatColumn | undefined {
    const source = this.sources[index];
    const isRetyped = source.kind === 'stored' && source.isRetyped;
    return this.split.file.trusted && !isRetyped ? this.flat(index) : undefined;
  }
}

/** Names a row group's rows in the caches. */
export function rowsKeyOf({ file, rowGroup }: ParquetSplit): string {
  return `${rowGroup} ${versionKey(file)}`;
}
