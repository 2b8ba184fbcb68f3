import { assert } from '../../shared/errors/assert.ts';
import { type Chunk, type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import { type ParquetSplit, zoneIn } from '../../shared/formats/parquet/scan-spec.ts';
import type { FlatField } from '../../shared/formats/parquet/schema.ts';
import { isStoredAs } from '../../shared/formats/parquet/widening.ts';
import type { Zone } from '../../shared/pruning/zone.ts';
import type { OpenFile } from '../../shared/storage/open-file.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import { isBinary, type SqlType } from '../../shared/types/sql-type.ts';

/** A row group whose turn has come. */
export interface RowGroupVisit {
  readonly split: ParquetSplit;
  readonly footer: Footer;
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

  constructor(
    { split, footer, file }: RowGroupVisit,
    readonly columns: readonly ScanColumn[],
  ) {
    this.split = split;
    this.footer = footer;
    this.file = file;
    this.rows = footer.rowGroups[split.rowGroup].rows;
  }

  readonly zoneOf = (index: number): Zone =>
    zoneIn(this.split.file, this.footer, this.split.rowGroup, this.columns[index]);

  flat(index: number): FlatColumn | undefined {
    const { split, footer } = this;
    const column = this.columns[index];
    const field = split.file.partition.has(column.name)
      ? undefined
      : findField(footer, column.name);
    if (field?.kind !== 'flat') return undefined;
    return { column, field, chunk: footer.rowGroups[split.rowGroup].chunks[field.leaf] };
  }

  stored(index: number) {
    const field = findField(this.footer, this.columns[index].name);
    assert(field && field.kind !== 'unsupported', 'the leader has checked the column');
    return { field, chunk: this.footer.rowGroups[this.split.rowGroup].chunks[field.leaf] };
  }

  /** A column whose guides can be believed, and speak of values as the table has them. */
  guided(index: number): FlatColumn | undefined {
    const flat = this.split.file.trusted ? this.flat(index) : undefined;
    return flat && haveSameValues(flat.field.type, flat.column.type) ? flat : undefined;
  }

  /** The same column in the next row group, or else the one before. */
  neighbourOf({ field }: FlatColumn): Chunk | undefined {
    const { rowGroups } = this.footer;
    const { rowGroup } = this.split;
    return (rowGroups[rowGroup + 1] ?? rowGroups[rowGroup - 1])?.chunks[field.leaf];
  }
}
