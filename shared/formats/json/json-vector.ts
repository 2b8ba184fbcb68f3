import { assert } from '../../errors/assert.ts';
import { quoted } from '../../errors/data-errors.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { writeDatum } from '../../types/nested-datums.ts';
import { NestedWriter } from '../../types/nested-writer.ts';
import { rangeOfType } from '../../types/range.ts';
import { isFloat, isNested, isNumeric, type StructType } from '../../types/sql-type.ts';
import type { Vector } from '../../vectors/vector.ts';
import { FaultError, faultAt } from '../text/fault.ts';
import type { Passage } from '../text/passage.ts';
import { QuickReader } from '../text/quick-reader.ts';
import type { Reading } from '../text/reading.ts';
import { ABSENT, type Spans } from '../text/spans.ts';
import type { WantedColumn } from '../text/syntax.ts';
import { copyOf, misfit, readSlowly, toVector, validityOf } from '../text/to-vector.ts';
import { JsonCursor, type JsonKind } from './json-cursor.ts';
import { KeyTable, repeatedKey, UNKNOWN_KEY, unknownKey } from './key-table.ts';

/** Writes the value at a cursor, which it passes. The text has been checked already. */
type Write = (cursor: JsonCursor, out: NestedWriter) => void;

/** Absent fields take room too, so values can be far larger than their text. */
const MAX_NESTED_BYTES = 2 ** 28;

function remedy({ inferred }: Reading): string {
  const sample = inferred ? ', or infer it from all rows with sample_size = -1' : '';
  return `Give the column another type, as in columns = {'name': 'JSON'}${sample}.`;
}

/** The kind of value that a type is inferred from. */
function kindFor({ type }: Reading): JsonKind {
  if (isNested(type)) return type.kind === 'list' ? 'array' : 'object';
  if (isNumeric(type)) return 'number';
  return type.kind === 'boolean' ? 'boolean' : 'string';
}

function refuse(cursor: JsonCursor, reading: Reading): FaultError {
  const { at, kind } = cursor;
  cursor.skipValue(0);
  const text = kind === 'string' ? cursor.text() : cursor.passage.text(at, cursor.end);
  const { fault } = misfit(at, `the ${kind} ${quoted(text)}`, reading, remedy);
  return new FaultError({ ...fault, value: text });
}

/** Passes a value, and leaves its text, without quotes or escapes, as the cursor's last string. */
function takeText(cursor: JsonCursor, reading: Reading, expected: JsonKind): void {
  const { at, kind } = cursor;
  if (reading.inferred && !reading.raw && kind !== expected) throw refuse(cursor, reading);
  cursor.skipValue(0);
  if (kind !== 'string' || reading.raw) {
    cursor.textStart = at;
    cursor.textEnd = cursor.end;
  } else if (cursor.hasEscapes) cursor.textEnd = cursor.unescape(cursor.bytes, cursor.textStart);
}

function writerOf(reading: Reading): Write {
  const write = isNested(reading.type) ? nestedWriter(reading) : leafWriter(reading);
  return (cursor, out) => {
    if (cursor.kind !== 'null') return write(cursor, out);
    cursor.skipValue(0);
    out.writeNull();
  };
}

function leafWriter(reading: Reading): Write {
  const expected = kindFor(reading);
  const writeText = textWriter(reading);
  return (cursor, out) => {
    takeText(cursor, reading, expected);
    writeText(cursor, out);
  };
}

/** Writes the cursor's last string as a value of a type that is not nested. */
function textWriter(reading: Reading): Write {
  const { type } = reading;
  if (type.kind === 'varchar') return (c, out) => out.writeBytes(c.bytes, c.textStart, c.textEnd);
  const quick = new QuickReader(reading);
  const limit = Number(rangeOfType(type)?.max ?? Number.POSITIVE_INFINITY);
  const isWhole = !isFloat(type);
  return ({ passage, bytes, textStart, textEnd }, out) => {
    const number = quick.read(bytes, textStart, textEnd);
    if (Math.abs(number) <= limit)
      return isWhole ? out.writeInteger(number) : out.writeFloat(number);
    writeDatum(out, readSlowly(passage, textStart, textEnd, reading, remedy), type);
  };
}

function nestedWriter(reading: Reading): Write {
  const { type, parts = [] } = reading;
  assert(isNested(type), 'a nested type');
  const writers = parts.map(writerOf);
  const expected = kindFor(reading);
  const writeInside =
    type.kind === 'struct'
      ? fieldsWriter(type, writers, reading.inferred)
      : type.kind === 'list'
        ? elementsWriter(writers[0])
        : entriesWriter(textWriter({ type: type.key, inferred: false }), writers[0]);
  return (cursor, out) => {
    if (cursor.kind !== expected) throw refuse(cursor, reading);
    out.open();
    writeInside(cursor, out);
    out.close();
  };
}

function elementsWriter(writeElement: Write): Write {
  return (cursor, out) => {
    for (let more = cursor.enter(); more; more = cursor.nextElement()) writeElement(cursor, out);
  };
}

function entriesWriter(writeKey: Write, writeValue: Write): Write {
  return (cursor, out) => {
    for (let more = cursor.enter(); more; more = cursor.nextMember()) {
      cursor.key();
      if (cursor.hasEscapes) cursor.textEnd = cursor.unescape(cursor.bytes, cursor.textStart);
      writeKey(cursor, out);
      writeValue(cursor, out);
    }
  };
}

/** Keys come in any order, so the values are found first and written after. */
function fieldsWriter({ fields }: StructType, writers: readonly Write[], isStrict: boolean): Write {
  const keys = new KeyTable(fields.map(({ name }) => name));
  const starts = new Int32Array(fields.length);
  return (cursor, out) => {
    starts.fill(ABSENT);
    let field = UNKNOWN_KEY;
    for (let more = cursor.enter(); more; more = cursor.nextMember()) {
      cursor.key();
      field = keys.find(cursor, field);
      if (field !== UNKNOWN_KEY) {
        if (starts[field] !== ABSENT) throw repeatedKey(cursor);
        starts[field] = cursor.at;
      } else if (isStrict) throw unknownKey(cursor);
      cursor.skipValue(0);
    }
    const { end } = cursor;
    for (let at = 0; at < starts.length; at++) {
      cursor.at = starts[at];
      if (cursor.at === ABSENT) out.writeNull();
      else writers[at](cursor, out);
    }
    cursor.moveTo(end);
  };
}

/** A slot's values, whose spans hold them as they are written. */
export function jsonVector(
  passage: Passage,
  spans: Spans,
  slot: number,
  column: WantedColumn,
  memory: Allocator,
): Vector {
  const { reading } = column;
  const { cells, rows, stride, screen } = spans;
  const cursor = new JsonCursor(passage, false);
  /** A load goes on after a bad value, as if it were NULL. */
  const refuseCell = (error: unknown, row: number) => {
    if (!screen || !(error instanceof FaultError)) throw error;
    screen.refuse(row, error.fault);
    cells[row * stride + 2 * slot] = ABSENT;
  };
  const source = { passage, spans, slot, remedy };
  if (!isNested(reading.type)) {
    const expected = kindFor(reading);
    for (let row = 0, cell = 2 * slot; row < rows && !reading.raw; row++, cell += stride) {
      cursor.at = cells[cell];
      if (cursor.at === ABSENT || (expected === 'number' && cursor.kind === expected)) continue;
      try {
        takeText(cursor, reading, expected);
        cells[cell] = cursor.textStart;
        cells[cell + 1] = cursor.textEnd;
      } catch (error) {
        refuseCell(error, row);
      }
    }
    return toVector(source, column, memory);
  }
  const write = writerOf(reading);
  const out = new NestedWriter();
  const offsets = memory.allocate(Int32Array, rows + 1);
  offsets[0] = 0;
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    cursor.at = cells[cell];
    try {
      if (cursor.at !== ABSENT) write(cursor, out);
    } catch (error) {
      refuseCell(error, row);
      out.length = offsets[row];
    }
    if (out.length > MAX_NESTED_BYTES) {
      const message = `the nested values of one part of the file pass ${MAX_NESTED_BYTES} bytes`;
      throw faultAt(cursor.at, 'programLimitExceeded', message, 'Lower buffer_size.');
    }
    offsets[row + 1] = out.length;
  }
  const bytes = copyOf(out.bytes.subarray(0, out.length), memory);
  return { class: 'text', validity: validityOf(source, memory), bytes, offsets, codes: null };
}
