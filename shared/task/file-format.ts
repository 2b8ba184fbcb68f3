import type { Field } from '../formats/iceberg/model.ts';

export type IndexKind = 'bloom' | 'bitmap';

export interface ParquetFormat {
  readonly kind: 'parquet';
  readonly codec: 'snappy' | 'zstd' | 'gzip' | 'none';
  /**
   * Set for the files of a table, which carry field ids and hold only Iceberg v2's types:
   * TIMESTAMP_NS as a plain 64-bit integer, and INTERVAL as 16 bytes (little-endian months and days
   * of 32 bits, and microseconds of 64).
   */
  readonly iceberg: boolean;
  /** The fields that the rows ascend by, NULLs last. */
  readonly sortedBy: readonly number[];
  readonly indexes: readonly { readonly field: number; readonly kind: IndexKind }[];
}

export type TextCompression = 'gzip' | 'zstd' | 'none';

export interface CsvFormat {
  readonly kind: 'csv';
  readonly compression: TextCompression;
  readonly header: boolean;
  readonly delimiter: string;
  readonly nullText: string;
  readonly protection: CsvQuoting | Backslashing;
}

/** CSV proper: a field that needs it is quoted. */
export interface CsvQuoting {
  readonly kind: 'quoting';
  readonly quote: string;
  /** What goes before a quote, and before itself, within quotes. */
  readonly escape: string;
  readonly quotesAll: boolean;
}

/** Delimited text, as Redshift and PostgreSQL have it. */
export interface Backslashing {
  readonly kind: 'backslashing';
  /** A backslash makes the next byte `literal`, or also has the `letters` of C, as in `\n`. */
  readonly escapes: 'none' | 'literal' | 'letters';
  /** Whether fields lie in quotes. */
  readonly isQuoted: boolean;
}

export interface JsonFormat {
  readonly kind: 'json';
  readonly compression: TextCompression;
}

export type FileFormat = ParquetFormat | CsvFormat | JsonFormat;

/** What a file holds, and in which form. */
export interface FileLayout<Format extends FileFormat = FileFormat> {
  readonly format: Format;
  readonly fields: readonly Field[];
}
