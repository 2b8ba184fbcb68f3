import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { Allocator } from '../../memory/allocator.ts';
import type { Datum } from '../../types/datum.ts';
import { rangeOfType } from '../../types/range.ts';
import { typeName } from '../../types/sql-type.ts';
import { allocateValues } from '../../vectors/allocate.ts';
import { vectorOf, writeFixed } from '../../vectors/datums.ts';
import { type FixedClass, LAYOUTS, type TextVector, type Vector } from '../../vectors/vector.ts';
import { viewOf } from '../data-view.ts';
import { FaultError, faultAt } from './fault.ts';
import type { Passage } from './passage.ts';
import { QuickReader } from './quick-reader.ts';
import { parseField, type Reading } from './reading.ts';
import { ABSENT, type Spans } from './spans.ts';
import type { WantedColumn } from './syntax.ts';

const LIMB = 2 ** 32;
/** Longer values are copied by a native call. */
const SHORT_BYTES = 128;

/** A value is of its type, but outside the range that the sample suggested. */
export class OutOfGuess extends Error {}

/** The option that lets a format's user choose a column's type. */
type Remedy = (reading: Reading) => string;

/** One slot of some spans. */
interface Cells {
  readonly passage: Passage;
  readonly spans: Spans;
  readonly slot: number;
  readonly remedy?: Remedy;
}

/** A value in any spelling. A fault says what the value is, and what would read it. */
export function readSlowly(
  passage: Passage,
  start: number,
  end: number,
  reading: Reading,
  remedy: Remedy | undefined,
): Datum {
  const text = passage.text(start, end);
  try {
    return parseField(text, reading);
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    if (reading.rules?.nullsMisfits) return null;
    const { fault } = misfit(start, quoted(text), reading, remedy, error);
    throw new FaultError({ ...fault, value: text });
  }
}

export function misfit(
  at: number,
  value: string,
  reading: Reading,
  remedy: Remedy | undefined,
  cause?: ShoalError,
) {
  const { type, inferred, dateFormat } = reading;
  const message =
    `${value} does not fit ${typeName(type)}${dateFormat ? ` in the format '${dateFormat}'` : ''}` +
    (inferred ? ', the type inferred from the first rows' : '');
  return faultAt(at, cause?.condition ?? 'invalidTextRepresentation', message, remedy?.(reading));
}

/** The values of a type that is not nested. */
export function toVector(cells: Cells, column: WantedColumn, memory: Allocator): Vector {
  const name = column.shape.class;
  if (name !== 'text') return fixedVector(cells, column, name, memory);
  return column.type.kind === 'varchar'
    ? textVector(cells, memory)
    : parsedVector(cells, column, memory);
}

/** Null if every row has a value. */
export function validityOf({ spans, slot }: Cells, memory: Allocator): Uint8Array | null {
  const { cells, rows, stride } = spans;
  let validity: Uint8Array | null = null;
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    if (cells[cell] !== ABSENT) continue;
    validity ??= memory.allocate(Uint8Array, rows).fill(1);
    validity[row] = 0;
  }
  return validity;
}

/** Fills in the offsets, and says whether any row is NULL. */
function measureText({ cells, rows, stride }: Spans, slot: number, offsets: Int32Array): boolean {
  let hasNulls = false;
  offsets[0] = 0;
  for (let row = 0, cell = 2 * slot, length = 0; row < rows; row++, cell += stride) {
    const start = cells[cell];
    if (start === ABSENT) hasNulls = true;
    else length += cells[cell + 1] - start;
    offsets[row + 1] = length;
  }
  return hasNulls;
}

/** Copies whole words, which may spill over: both arrays have room for that. */
function copyText({ passage, spans, slot }: Cells, offsets: Int32Array, bytes: Uint8Array): void {
  const { cells, rows, stride } = spans;
  const { view } = passage;
  const target = viewOf(bytes);
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    let from = cells[cell];
    let to = offsets[row];
    const end = offsets[row + 1];
    if (end - to > SHORT_BYTES) bytes.set(passage.bytes.subarray(from, from + end - to), to);
    else {
      for (; to < end; to += 8, from += 8) {
        target.setInt32(to, view.getInt32(from, true), true);
        target.setInt32(to + 4, view.getInt32(from + 4, true), true);
      }
    }
  }
}

function textVector(cells: Cells, memory: Allocator): TextVector {
  const { spans, slot } = cells;
  const offsets = memory.allocate(Int32Array, spans.rows + 1);
  const validity = measureText(spans, slot, offsets) ? validityOf(cells, memory) : null;
  const bytes = memory.allocate(Uint8Array, offsets[spans.rows] + 8);
  copyText(cells, offsets, bytes);
  return { class: 'text', validity, bytes, offsets, codes: null };
}

function datumAt({ passage, spans, slot, remedy }: Cells, row: number, reading: Reading): Datum {
  const cell = row * spans.stride + 2 * slot;
  const start = spans.cells[cell];
  if (start === ABSENT) return null;
  const read = () => readSlowly(passage, start, spans.cells[cell + 1], reading, remedy);
  return spans.screen ? spans.screen.attempt(row, read) : read();
}

export function copyOf(array: Uint8Array, memory: Allocator): Uint8Array {
  const copy = memory.allocate(Uint8Array, array.length);
  copy.set(array);
  return copy;
}

/** For the rare types whose bytes are not their text. */
function parsedVector(cells: Cells, { reading }: WantedColumn, memory: Allocator): Vector {
  const values = Array.from({ length: cells.spans.rows }, (_, row) => datumAt(cells, row, reading));
  const vector = vectorOf(values, 'text');
  if (vector.class !== 'text') return vector;
  const offsets = memory.allocate(Int32Array, vector.offsets.length);
  offsets.set(vector.offsets);
  const validity = vector.validity && copyOf(vector.validity, memory);
  return { ...vector, validity, offsets, bytes: copyOf(vector.bytes, memory) };
}

// These two loops are kept apart so that each has its reader inlined, and boxes no number.
// They leave NaN for a NULL and for a value that needs a closer look, and count those.

function readNumbers(
  { passage, spans, slot }: Cells,
  reader: QuickReader,
  out: Float64Array,
  min: number,
  max: number,
): number {
  const { cells, rows, stride } = spans;
  const { bytes } = passage;
  let left = 0;
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    const start = cells[cell];
    const value = start === ABSENT ? Number.NaN : reader.readNumber(bytes, start, cells[cell + 1]);
    const fits = value >= min && value <= max;
    out[row] = fits ? value : Number.NaN;
    if (!fits) left++;
  }
  return left;
}

function readOthers(
  { passage, spans, slot }: Cells,
  reader: QuickReader,
  out: Float64Array,
  min: number,
  max: number,
): number {
  const { cells, rows, stride } = spans;
  const { bytes } = passage;
  let left = 0;
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    const start = cells[cell];
    const value = start === ABSENT ? Number.NaN : reader.read(bytes, start, cells[cell + 1]);
    const fits = value >= min && value <= max;
    out[row] = fits ? value : Number.NaN;
    if (!fits) left++;
  }
  return left;
}

function toLimbs(numbers: Float64Array, limbs: Int32Array, stride: number): void {
  for (let row = 0, at = 0; row < numbers.length; row++, at += stride) {
    limbs[at] = numbers[row];
    if (stride === 1) continue;
    const high = Math.floor(numbers[row] / LIMB);
    limbs[at + 1] = high;
    for (let limb = 2; limb < stride; limb++) limbs[at + limb] = high >> 31;
  }
}

function fixedVector(
  cells: Cells,
  column: WantedColumn,
  name: FixedClass,
  memory: Allocator,
): Vector {
  const { rows } = cells.spans;
  const { reading, range = rangeOfType(column.type) } = column;
  const { array, stride } = LAYOUTS[name];
  const reader = new QuickReader(reading);
  const numbers = memory.allocate(Float64Array, rows);
  const [min, max] = range ? [Number(range.min), Number(range.max)] : [-Infinity, Infinity];
  let left = (reader.isNumeric ? readNumbers : readOthers)(cells, reader, numbers, min, max);

  const isDone = array === Float64Array && stride === 1;
  const values = isDone ? numbers : allocateValues(name, rows, memory);
  if (values instanceof Int32Array) toLimbs(numbers, values, stride);
  else if (!isDone) values.set(numbers);

  const vector = { class: name, values, validity: null };
  let validity: Uint8Array | null = null;
  for (let row = 0; left > 0; row++) {
    if (!Number.isNaN(numbers[row])) continue;
    left--;
    const value = datumAt(cells, row, reading);
    if (value === null) {
      validity ??= memory.allocate(Uint8Array, rows).fill(1);
      validity[row] = 0;
      numbers[row] = 0;
    } else if (range && typeof value === 'bigint' && (value < range.min || value > range.max)) {
      throw new OutOfGuess();
    } else writeFixed(vector, row, value);
  }
  if (!isDone) memory.free(numbers);
  return { ...vector, validity };
}
