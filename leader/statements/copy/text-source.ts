// The text files of a load as a table. The target gives the types, so no row is sampled.

import type { JsonPath } from '../../../shared/formats/json/path-tree.ts';
import { FaultError } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import { type Layout, syntaxOf } from '../../../shared/formats/text/scan-spec.ts';
import { Spans } from '../../../shared/formats/text/spans.ts';
import type { Sizes } from '../../../shared/formats/text/syntax.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import { hivePartitions } from '../../sources/hive-partitions.ts';
import { findFormat, MAX_OBJECT_BYTES } from '../../sources/text/json-sampler.ts';
import { readHead, unpackedBytes } from '../../sources/text/open-text.ts';
import { USUAL_SPLIT_BYTES } from '../../sources/text/text-options.ts';
import { type TextMember, TextTable } from '../../sources/text/text-table.ts';
import { type Feed, fieldsByName } from './feed.ts';
import { checkHeader, fieldsLayout } from './fields-layout.ts';
import { readJsonPaths } from './json-paths.ts';
import type { JsonLoad, TextLoad } from './text-load.ts';

export interface LoadedFile extends TextMember {
  /** By field. */
  readonly columns: readonly ColumnDefinition[];
}

interface TextSource {
  readonly feed: Feed;
  readonly files: readonly LoadedFile[];
}

const PARALLEL_READS = 16;
const TRIAL_BYTES = 64 * 1024;
/** For estimates of the number of rows. */
const USUAL_FIELD_BYTES = 8;
const SIZES = { maxRecordBytes: USUAL_SPLIT_BYTES, splitBytes: USUAL_SPLIT_BYTES };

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
    if (records.kind === 'fields') checkHeader(file.path, head, records, names);
    const layout =
      records.kind === 'json'
        ? jsonLayout(head, records, paths ? { keys: undefined, paths } : { keys: names }, sizes)
        : fieldsLayout(head, records, names, sizes);
    const bytes = unpackedBytes(file.size, file.compression);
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
  const table = new TextTable(name, files, sampled, options, { mayGuess });
  return { feed: { table, fields: fieldsByName(table, columns), screened: stored }, files };
}
