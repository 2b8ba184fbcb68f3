// A column's values, as a server spells them, become a vector. None is rounded or taken for NULL.

import { quoted } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { QuickReader } from '../formats/text/quick-reader.ts';
import { HEAP } from '../memory/allocator.ts';
import type { Datum } from '../types/datum.ts';
import { packNested } from '../types/nested-datums.ts';
import { parsePostgres, splitArray } from '../types/postgres-text.ts';
import { rangeOfType } from '../types/range.ts';
import { isFloat, isMoment, type ListType, type SqlType, typeName } from '../types/sql-type.ts';
import { classOf, isWide } from '../types/value-class.ts';
import { allocateValues } from '../vectors/allocate.ts';
import { vectorOf, writeFixed } from '../vectors/datums.ts';
import { type FixedClass, LAYOUTS, type Vector } from '../vectors/vector.ts';
import type { Cell } from './driver.ts';
import { placesOf } from './places.ts';

const LIMB = 2 ** 32;
const BOOLEANS = new Map<Cell, number>([
  ['f', 0],
  ['t', 1],
  [0, 0],
  [1, 1],
  ['0', 0],
  ['1', 1],
]);
const NUMERIC_HINT =
  'Add numeric=text, numeric=double or a scale such as numeric=20 to the address.';
const BOOLEAN_HINT = 'Add tinyint1_as_boolean=false to the address.';

/** Longer than any value that `QuickReader` takes. */
const scratch = new Uint8Array(32);

export function toVector(cells: readonly Cell[], type: SqlType): Vector {
  const name = classOf(type);
  if (name !== 'text' && name !== 'interval') return numberVector(cells, type, name);
  const read = (cell: Cell) => (typeof cell === 'object' ? cell : readExactly(String(cell), type));
  return vectorOf(type.kind === 'varchar' ? cells : cells.map(read), name);
}

function numberVector(cells: readonly Cell[], type: SqlType, name: FixedClass): Vector {
  const read = quickReader(type);
  const { stride } = LAYOUTS[name];
  const values = allocateValues(name, cells.length, HEAP);
  const validity = cells.includes(null) ? new Uint8Array(cells.length).fill(1) : null;
  const vector = { class: name, values, validity };
  const hasLimbs = isWide(name);
  for (let row = 0, at = 0; row < cells.length; row++, at += stride) {
    const cell = cells[row];
    if (validity && cell === null) {
      validity[row] = 0;
      continue;
    }
    const value = read(cell);
    if (Number.isNaN(value)) writeFixed(vector, row, readExactly(String(cell), type));
    else {
      values[at] = value;
      if (hasLimbs) values[at + 1] = Math.floor(value / LIMB);
      for (let limb = 2; limb < stride; limb++) values[at + limb] = value < 0 ? -1 : 0;
    }
  }
  return vector;
}

/** Reads the usual values without a BigInt. It gives NaN for all others. */
function quickReader(type: SqlType): (cell: Cell) => number {
  if (isFloat(type)) return Number;
  if (type.kind === 'boolean') return (cell) => BOOLEANS.get(cell) ?? Number.NaN;
  const reader = new QuickReader({ type, inferred: false });
  const range = rangeOfType(type);
  const [min, max] = [Number(range?.min), Number(range?.max)];
  const isZoned = type.kind === 'timestamptz';
  return (cell) => {
    if (typeof cell === 'number') return cell >= min && cell <= max ? cell : Number.NaN;
    if (typeof cell !== 'string' || cell.length > scratch.length) return Number.NaN;
    const end = isZoned && cell.endsWith('+00') ? cell.length - 3 : cell.length;
    for (let at = 0; at < end; at++) scratch[at] = cell.charCodeAt(at);
    const value = reader.read(scratch, 0, end);
    return value >= min && value <= max ? value : Number.NaN;
  };
}

function readExactly(text: string, type: SqlType): NonNullable<Datum> {
  if (type.kind === 'list') return readArray(text, type);
  const misfit = (hint?: string) => {
    const isTime = isMoment(type) || type.kind === 'interval';
    const condition = isTime ? 'datetimeFieldOverflow' : 'numericValueOutOfRange';
    return new ShoalError(condition, `${typeName(type)} cannot hold ${quoted(text)}`, { hint });
  };
  if (type.kind === 'boolean' && !BOOLEANS.has(text)) throw misfit(BOOLEAN_HINT);
  if (type.kind === 'decimal' && placesOf(text) > type.scale) throw misfit(NUMERIC_HINT);
  try {
    return parsePostgres(text, type);
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    throw misfit(type.kind === 'decimal' ? NUMERIC_HINT : undefined);
  }
}

/** PostgreSQL lets any array have any dimensions and bounds. A list has its own, and starts at 1. */
function readArray(text: string, type: ListType): Uint8Array {
  const array = text.slice(text.indexOf('{'));
  const hasInner = type.element.kind === 'list';
  if (array !== '{}' && array.startsWith('{{') !== hasInner) {
    const message = `${typeName(type)} cannot hold an array of other dimensions`;
    const hint = 'Declare the column with as many [] as its arrays have dimensions.';
    throw new ShoalError('datatypeMismatch', message, { hint });
  }
  const items = hasInner ? innerArrays(array) : splitArray(array);
  const read = (item: string | null) => (item === null ? null : readExactly(item, type.element));
  return packNested(items.map(read), type);
}

function innerArrays(array: string): string[] {
  const arrays: string[] = [];
  let [start, depth, isQuoted] = [0, 0, false];
  for (let at = 1; at < array.length - 1; at++) {
    const char = array[at];
    if (char === '\\') at++;
    else if (char === '"') isQuoted = !isQuoted;
    else if (isQuoted) continue;
    else if (char === '{' && depth++ === 0) start = at;
    else if (char === '}' && --depth === 0) arrays.push(array.slice(start, at + 1));
  }
  return arrays;
}
