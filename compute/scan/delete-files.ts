// Reads delete files, and the keys of data files, on the main thread.

import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Field, POSITION_DELETE_FIELDS } from '../../shared/formats/iceberg/model.ts';
import { decodeChunk } from '../../shared/formats/parquet/decode-chunk.ts';
import type { RowGroup } from '../../shared/formats/parquet/footer.ts';
import { matchField } from '../../shared/formats/parquet/match-field.ts';
import { readFooter } from '../../shared/formats/parquet/read-footer.ts';
import type { ReadableField } from '../../shared/formats/parquet/schema.ts';
import type { TableReading } from '../../shared/formats/parquet/table-spec.ts';
import { Workspace } from '../../shared/formats/parquet/workspace.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { bytesOf } from '../../shared/memory/copy-bytes.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Pacer } from '../../shared/runtime/pacer.ts';
import { inSteps, type Pausing } from '../../shared/runtime/steps.ts';
import { allOf } from '../../shared/storage/concurrently.ts';
import type { OpenFile } from '../../shared/storage/open-file.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import type { TextVector, Vector } from '../../shared/vectors/vector.ts';
import { DeletedPositions } from './deleted-positions.ts';
import { KeySet, type RowKey } from './key-set.ts';

/** Where deletes are read. Nothing here settles while a read may yet write to its memory. */
export interface Desk {
  readonly memory: Allocator;
  readonly maxPageBytes: number;
  readonly turns: Pacer;
}

/** Reads a column's chunk, and gives the function that decodes it. */
export async function fetchColumn(
  file: OpenFile,
  group: RowGroup,
  field: ReadableField,
  { name, type }: Field,
  { memory, maxPageBytes }: Desk,
): Promise<() => Vector> {
  const { rows } = group;
  const { offset, bytes, codec, leaves } = group.chunkOf(field);
  const into = memory.allocate(Uint8Array, bytes);
  await file.read([{ offset, into }]);
  return () =>
    decodeChunk(
      { path: file.path, field, codec, leaves, rows, parts: [into] },
      { name, type, shape: { class: classOf(type), nullable: true } },
      { memory, workspace: new Workspace(memory, maxPageBytes), counters: {} },
    ).vector;
}

/** Each is good until the next is asked for. */
async function* readBatches(
  file: OpenFile,
  fields: readonly Field[],
  desk: Desk,
  mapping?: TableReading['nameMapping'],
) {
  const footer = await readFooter(file);
  const stored = fields.map((field) => {
    const found = matchField(file.path, footer, field, mapping);
    if (found) return found.field;
    const message = `delete file "${file.path}" lacks the column "${field.name}"`;
    throw new ShoalError('dataCorrupted', message);
  });
  const memory = new Loan(desk.memory);
  for (const group of footer.rowGroups) {
    const fetched = await allOf(
      fields.map((field, at) => fetchColumn(file, group, stored[at], field, { ...desk, memory })),
    );
    yield { rows: group.rows, columns: fetched.map((decode) => decode()) };
    memory.clear();
    if (desk.turns.isOver) await desk.turns.next();
  }
}

/** The runs of rows that have one text. */
function* runsOf({ bytes, offsets, codes }: TextVector, from: number, to: number) {
  const text = bytesOf(bytes);
  const entryAt = (row: number) => (codes ? codes[row] : row);
  const areEqual = (a: number, b: number) =>
    a === b || text.compare(text, offsets[a], offsets[a + 1], offsets[b], offsets[b + 1]) === 0;
  for (let start = from, end = from; start < to; start = end) {
    const entry = entryAt(start);
    while (end < to && areEqual(entry, entryAt(end))) end++;
    yield { text: text.toString('utf8', offsets[entry], offsets[entry + 1]), start, end };
  }
}

export async function readPositions(file: OpenFile, desk: Desk): Promise<DeletedPositions> {
  const deleted = new DeletedPositions(desk.memory);
  for await (const { rows, columns } of readBatches(file, POSITION_DELETE_FIELDS, desk)) {
    const [paths, positions] = columns;
    assert(paths.class === 'text' && positions.class === 'int64', 'a path and a position');
    if (paths.validity || positions.validity) {
      throw new ShoalError('dataCorrupted', `delete file "${file.path}" has a NULL position`);
    }
    const limbs = positions.values;
    const take = (from: number, to: number) => {
      const lists = new Map<string, number[]>();
      for (const { text, start, end } of runsOf(paths, from, to)) {
        const list = lists.get(text) ?? [];
        lists.set(text, list);
        for (let row = start; row < end; row++) {
          list.push((limbs[2 * row] >>> 0) + limbs[2 * row + 1] * 2 ** 32);
        }
      }
      for (const [path, list] of lists) deleted.add(path, list);
    };
    await desk.turns.run(inSteps(rows, take));
  }
  return deleted;
}

function partAt(vector: Vector, row: number): string | null {
  if (vector.validity?.[row] === 0) return null;
  if (vector.class === 'text') {
    const { bytes, offsets, codes } = vector;
    const entry = codes ? codes[row] : row;
    return bytesOf(bytes).toString('latin1', offsets[entry], offsets[entry + 1]);
  }
  const value = readDatum(vector, row);
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function forEachKey(
  columns: readonly Vector[],
  rows: number,
  visit: (key: RowKey, row: number) => void,
): Pausing {
  return inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const parts = columns.map((vector) => partAt(vector, row));
      if (parts.length > 1) visit(JSON.stringify(parts), row);
      else visit(parts[0] === null ? '' : `=${parts[0]}`, row);
    }
  });
}

export async function readKeys(
  file: OpenFile,
  fields: readonly Field[],
  { nameMapping }: TableReading,
  desk: Desk,
): Promise<KeySet> {
  const keys = new KeySet(desk.memory);
  for await (const { rows, columns } of readBatches(file, fields, desk, nameMapping)) {
    await desk.turns.run(keys.reserve(rows));
    await desk.turns.run(forEachKey(columns, rows, (key) => keys.add(key)));
  }
  return keys;
}
