// The text files of a load as a table. The target gives the types, so no row is sampled.

import { RecordScanner } from '../../../shared/formats/csv/record-scanner.ts';
import type { JsonPath } from '../../../shared/formats/json/path-tree.ts';
import { FaultError } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import { type Layout, syntaxOf } from '../../../shared/formats/text/scan-spec.ts';
import { Spans } from '../../../shared/formats/text/spans.ts';
import type { Sizes } from '../../../shared/formats/text/syntax.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import type { TableSource } from '../../plan/table-source.ts';
import { hivePartitions } from '../../sources/hive-partitions.ts';
import { mapBounded } from '../../sources/map-bounded.ts';
import { findFormat, MAX_OBJECT_BYTES } from '../../sources/text/json-sampler.ts';
import { readHead } from '../../sources/text/sampler.ts';
import { USUAL_SPLIT_BYTES } from '../../sources/text/text-options.ts';
import { USUAL_COMPRESSION_RATIO } from '../../sources/text/text-sources.ts';
import { type TextMember, TextTable } from '../../sources/text/text-table.ts';
import { readJsonPaths } from './json-paths.ts';
import type { FieldsLoad, JsonLoad, TextLoad } from './text-load.ts';

export interface LoadedFile extends TextMember {
  /** By field. */
  readonly columns: readonly ColumnDefinition[];
}

export interface TextSource {
  readonly table: TableSource;
  readonly files: readonly LoadedFile[];
}

const PARALLEL_READS = 16;
const TRIAL_BYTES = 64 * 1024;
const DELIMITERS = [',', '|', '\t', ';'];
/** For estimates of the number of rows. */
const USUAL_FIELD_BYTES = 8;
const SIZES = { maxRecordBytes: USUAL_SPLIT_BYTES, splitBytes: USUAL_SPLIT_BYTES };

/** None if it is broken, which the load will report. */
function firstRecord(head: Passage, load: FieldsLoad, delimiter: string): string[] {
  const marks = load.protection.kind === 'quoting' ? load.protection : { quote: '"', escape: '\\' };
  const rules = { width: 0, nulls: [], quotedNulls: false, padding: false, skipsEmptyRows: false };
  const scanner = new RecordScanner({ ...SIZES, ...marks, ...rules, delimiter }, []);
  try {
    return scanner.fieldsAt(head, head.afterByteOrderMark()).fields;
  } catch (error) {
    if (error instanceof FaultError) return [];
    throw error;
  }
}

function delimiterOf(head: Passage, load: FieldsLoad, width: number): string {
  const others = load.findsDelimiter && width > 1 ? [load.delimiter, ...DELIMITERS] : [];
  return others.find((each) => firstRecord(head, load, each).length >= width) ?? load.delimiter;
}

function fieldsLayout(
  head: Passage,
  load: FieldsLoad,
  names: readonly string[],
  sizes: Sizes,
): Layout {
  const { protection, nullText, padding } = load;
  const width = names.length;
  const delimiter = delimiterOf(head, load, width);
  const first = load.findsHeader ? firstRecord(head, load, delimiter) : [];
  const isHeader = names.every(
    (name, at) => name.toLowerCase() === first[at]?.trim().toLowerCase(),
  );
  const skipLines = isHeader ? 1 : load.skipLines;
  // In a wider file, a blank line is passed over anyway, and a line of delimiters is a row.
  const skipsEmptyRows = load.skipsBlankLines && width === 1;
  const rules = { ...sizes, delimiter, width, padding, skipLines, skipsEmptyRows };
  const csv = { ...rules, kind: 'csv', quotedNulls: false, header: undefined } as const;
  if (protection.kind === 'quoting') {
    return { ...csv, quote: protection.quote, escape: protection.escape, nulls: [nullText ?? ''] };
  }
  const { escapes, isQuoted } = protection;
  const word = nullText ?? '\\N';
  const nulls = word === '\\N' && escapes === 'literal' ? [word, '\\\\N'] : [word];
  if (escapes === 'none' && !isQuoted) return { ...csv, quote: '', escape: '', nulls };
  return { ...rules, kind: 'delimited', escapes, isQuoted, nulls };
}

function jsonLayout(
  head: Passage,
  { ignoresCase }: JsonLoad,
  fields: { readonly keys: readonly string[] | undefined; readonly paths?: readonly JsonPath[] },
  { screening }: Sizes,
): Layout {
  const found = findFormat(head);
  // A lone array is one record, if the paths say that records are arrays.
  const areArrays = fields.paths?.some(([step]) => typeof step === 'number');
  const mayBeLines = /^\uFEFF?\{.*\r?\n(?:\{.*\}\r?(?:\n|$))+$/.test(firstLines(head));
  const loose = mayBeLines ? 'newline_delimited' : 'unstructured';
  const format = found === 'unstructured' || (found === 'array' && areArrays) ? loose : found;
  const splitBytes = format === 'newline_delimited' ? USUAL_SPLIT_BYTES : MAX_OBJECT_BYTES;
  const sizes = { maxRecordBytes: MAX_OBJECT_BYTES, splitBytes, screening };
  return { kind: 'json', ...sizes, ...fields, format, ignoresCase, skipsOtherKeys: true };
}

/** Enough to tell a broken first line from the start of a record of many lines. */
function firstLines(head: Passage): string {
  return head.text(0, head.length).split('\n', 2).join('\n');
}

/** Whether the first records have no more fields than the layout. */
function fits(head: Passage, layout: Layout): boolean {
  const syntax = syntaxOf(layout, []);
  try {
    syntax.read(head, syntax.skipPreamble(head), TRIAL_BYTES, new Spans(0, HEAP));
    return true;
  } catch (error) {
    if (error instanceof FaultError) return false;
    throw error;
  }
}

/** All the columns, less those that only Hive folders hold, as after PARTITION BY. */
async function storedColumns(
  files: readonly ListedFile[],
  columns: readonly ColumnDefinition[],
  load: TextLoad,
  access: Access,
): Promise<readonly ColumnDefinition[]> {
  const paths = files.map(({ name }) => name);
  const keys = hivePartitions(paths, false, () => undefined).map(({ name }) => name.toLowerCase());
  const isKey = ({ name }: ColumnDefinition) => keys.includes(name.toLowerCase());
  const [key, others] = [columns.find(isKey), columns.filter((column) => !isKey(column))];
  const file = files.find(({ size }) => size > 0);
  if (!key || !file || others.length === 0) return columns;
  const { head } = await readHead(file, load, access);
  const { records } = load;
  const names = others.map(({ name }) => name);
  const lacksKeys =
    records.kind === 'json'
      ? !records.pathsFile && !head.buffer.includes(`${JSON.stringify(key.name)}:`)
      : fits(head, fieldsLayout(head, { ...records, padding: true }, names, SIZES));
  return lacksKeys ? others : columns;
}

export async function openTextSource(
  name: string,
  listed: readonly ListedFile[],
  columns: readonly ColumnDefinition[],
  load: TextLoad,
  access: Access,
): Promise<TextSource> {
  const { records, screening } = load;
  const sizes = { ...SIZES, screening };
  const pathsFile = records.kind === 'json' ? records.pathsFile : undefined;
  const paths = pathsFile && (await readJsonPaths(pathsFile, columns.length, access));
  const stored = await storedColumns(listed, columns, load, access);
  const names = stored.map((column) => column.name);
  const fields = columns.map((column) => stored.indexOf(column));
  const files = await mapBounded(listed, PARALLEL_READS, async (each): Promise<LoadedFile> => {
    const { file, head } = await readHead(each, load, access);
    const layout =
      records.kind === 'json'
        ? jsonLayout(head, records, paths ? { keys: undefined, paths } : { keys: names }, sizes)
        : fieldsLayout(head, records, names, sizes);
    const bytes = file.size * (file.compression === 'none' ? 1 : USUAL_COMPRESSION_RATIO);
    const rows = Math.ceil(bytes / (USUAL_FIELD_BYTES * columns.length));
    return { ...file, layout, fields, rows, columns: stored };
  });
  const sampled = columns.map((column) => ({
    name: column.name,
    reading: load.readingOf(column),
    isNarrow: false,
  }));
  const options = { filename: undefined, hivePartitioning: stored !== columns, unionByName: false };
  const mayGuess = files.every(({ layout }) => layout.kind !== 'delimited');
  return { table: new TextTable(name, files, sampled, options, { mayGuess }), files };
}
