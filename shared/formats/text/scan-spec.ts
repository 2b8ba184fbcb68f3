import type { StoredFile } from '../../storage/storage.ts';
import type { ScanSpec, Split } from '../../task/scan-spec.ts';
import type { Datum } from '../../types/datum.ts';
import { type CsvLayout, CsvSyntax } from '../csv/csv-syntax.ts';
import { type DelimitedLayout, DelimitedSyntax } from '../csv/delimited-syntax.ts';
import { type JsonLayout, JsonSyntax } from '../json/json-syntax.ts';
import type { Reading } from './reading.ts';
import type { Packing, Syntax } from './syntax.ts';

export type Layout = CsvLayout | DelimitedLayout | JsonLayout;

/** Where a file has a column of the scan: in a field of its records, or the same in every row. */
export type Origin =
  { readonly field: number; readonly reading: Reading } | { readonly value: Datum };

export interface TextFile extends StoredFile, Packing {
  readonly layout: Layout;
  /** By column of the scan. */
  readonly origins: readonly Origin[];
  /** How many parts its marks cut it into. The last takes what is left. Infinity if it is packed. */
  readonly parts: number;
}

/** One part of a file, or else all of them, which one node then cuts in order and so need not guess. */
export interface TextSplit extends Split {
  readonly file: TextFile;
  readonly part: number | 'all';
}

export interface TextScanSpec extends ScanSpec {
  readonly format: 'text';
  readonly splits: readonly TextSplit[];
}

export function isTextScan(spec: ScanSpec): spec is TextScanSpec {
  return spec.format === 'text';
}

/** `fields` are those to note, by slot. */
export function syntaxOf(layout: Layout, fields: readonly number[]): Syntax {
  if (layout.kind === 'delimited') return new DelimitedSyntax(layout, fields);
  return layout.kind === 'csv' ? new CsvSyntax(layout, fields) : new JsonSyntax(layout, fields);
}
