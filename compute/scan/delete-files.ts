// Reads delete files, and the keys of data files, on the main thread and into the heap.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  DELETED_PATH_ID,
  DELETED_POSITION_ID,
  type Field,
} from '../../shared/formats/iceberg/model.ts';
import { decodeChunk } from '../../shared/formats/parquet/decode-chunk.ts';
import type { RowGroup } from '../../shared/formats/parquet/footer.ts';
import { matchField } from '../../shared/formats/parquet/match-field.ts';
import { readFooter } from '../../shared/formats/parquet/read-footer.ts';
import type { ReadableField } from '../../shared/formats/parquet/schema.ts';
import type { TableReading } from '../../shared/formats/parquet/table-spec.ts';
import { Workspace } from '../../shared/formats/parquet/workspace.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { bytesOf } from '../../shared/memory/copy-bytes.ts';
import type { OpenFile } from '../../shared/storage/open-file.ts';
import { BIGINT, VARCHAR } from '../../shared/types/sql-type.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import type { TextVector, Vector } from '../../shared/vectors/vector.ts';

const POSITION_FIELDS: readonly Field[] = [
  { id: DELETED_PATH_ID, name: 'file_path', type: VARCHAR, required: true, children: [] },
  { id: DELETED_POSITION_ID, name: 'pos', type: BIGINT, required: true, children: [] },
];
const TURN_ROWS = 1 << 15;

/** By the path of a data file, the deleted positions in ascending order. */
export type DeletedPositions = ReadonlyMap<string, Float64Array>;

/** Equal for rows whose key columns are equal, a NULL to a NULL. */
export type RowKey = string | null;

export async function readColumn(
  file: OpenFile,
  { rows, chunks }: RowGroup,
  field: ReadableField,
  { name, type }: Field,
): Promise<Vector> {
  const { offset, bytes, codec, leaves } = chunks[field.leaf];
  const into = new Uint8Array(bytes);
  await file.read([{ offset, into }]);
  return decodeChunk(
    { path: file.path, field, codec, leaves, rows, parts: [into] },
    { name, type, shape: { class: classOf(type), nullable: true } },
    { memory: HEAP, workspace: new Workspace(HEAP), counters: {} },
  ).vector;
}

async function* readBatches(
  file: OpenFile,
  fields: readonly Field[],
  mapping?: TableReading['nameMapping'],
) {
  const footer = await readFooter(file);
  const stored = fields.map((field) => {
    const found = matchField(file.path, footer, field, mapping);
    if (found) return found.field;
    const message = `delete file "${file.path}" lacks the column "${field.name}"`;
    throw new ShoalError('dataCorrupted', message);
  });
  for (const group of footer.rowGroups) {
    const columns = fields.map((field, at) => readColumn(file, group, stored[at], field));
    yield { rows: group.rows, columns: await Promise.all(columns) };
    await nextTurn();
  }
}

/** The runs of rows that have one text. */
function* runsOf({ bytes, offsets, codes }: TextVector, rows: number) {
  const text = bytesOf(bytes);
  const entryAt = (row: number) => (codes ? codes[row] : row);
  const areEqual = (a: number, b: number) =>
    a === b || text.compare(text, offsets[a], offsets[a + 1], offsets[b], offsets[b + 1]) === 0;
  for (let start = 0, end = 0; start < rows; start = end) {
    const entry = entryAt(start);
    while (end < rows && areEqual(entry, entryAt(end))) end++;
    yield { text: text.toString('utf8', offsets[entry], offsets[entry + 1]), start, end };
  }
}

export async function readPositions(file: OpenFile): Promise<DeletedPositions> {
  const lists = new Map<string, number[]>();
  for await (const { rows, columns } of readBatches(file, POSITION_FIELDS)) {
    const [paths, positions] = columns;
    assert(paths.class === 'text' && positions.class === 'int64', 'a path and a position');
    if (paths.validity || positions.validity) {
      throw new ShoalError('dataCorrupted', `delete file "${file.path}" has a NULL position`);
    }
    const limbs = positions.values;
    for (const { text, start, end } of runsOf(paths, rows)) {
      const list = lists.get(text) ?? [];
      lists.set(text, list);
      for (let row = start; row < end; row++) {
        list.push((limbs[2 * row] >>> 0) + limbs[2 * row + 1] * 2 ** 32);
      }
    }
  }
  return new Map([...lists].map(([path, list]) => [path, Float64Array.from(list).sort()]));
}

function keyAt(vector: Vector, row: number): RowKey {
  if (vector.validity?.[row] === 0) return null;
  if (vector.class === 'text') {
    const { bytes, offsets, codes } = vector;
    const entry = codes ? codes[row] : row;
    return bytesOf(bytes).toString('latin1', offsets[entry], offsets[entry + 1]);
  }
  const value = readDatum(vector, row);
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Lets other work run now and then, since a row group may have millions of rows. */
export async function forEachKey(
  columns: readonly Vector[],
  rows: number,
  visit: (key: RowKey, row: number) => void,
): Promise<void> {
  for (let row = 0; row < rows; row++) {
    const parts = columns.map((vector) => keyAt(vector, row));
    visit(parts.length === 1 ? parts[0] : JSON.stringify(parts), row);
    if ((row + 1) % TURN_ROWS === 0) await nextTurn();
  }
}

export async function readKeys(
  file: OpenFile,
  fields: readonly Field[],
  { nameMapping }: TableReading,
): Promise<Set<RowKey>> {
  const keys = new Set<RowKey>();
  for await (const { rows, columns } of readBatches(file, fields, nameMapping)) {
    await forEachKey(columns, rows, (key) => keys.add(key));
  }
  return keys;
}
