// Nearly every row loses against a Top-N's bound on its first key or two, which are far quicker
// to test where they lie than all the keys are to normalise.

import { GATHER_VALUES } from '../../vectors/gather.ts';
import { MAX_SPANS, orderTexts } from '../../vectors/spans.ts';
import type {
  Batch,
  FixedClass,
  Selection,
  SortKey,
  TextVector,
  ValueArray,
  Vector,
} from '../../vectors/vector.ts';

/** Gives each row 1 if it is above the bound's one row, -1 if below, and 0 if they tie. */
type Weigh = (values: ValueArray, indexes: Int32Array, rows: number, bound: ValueArray) => void;

const signs = new Int8Array(MAX_SPANS);
const spans = new Int32Array(2 * MAX_SPANS);
const tied = new Int32Array(MAX_SPANS);
const tiedIndexes = new Int32Array(MAX_SPANS);
const winners = new Int32Array(MAX_SPANS);
let won = 0;

// The loops look alike so that each sees one kind of array.
const weighInt32: Weigh = (values, indexes, rows, [bound]) => {
  for (let k = 0; k < rows; k++) {
    const value = values[indexes[k]];
    signs[k] = +(value > bound) - +(value < bound);
  }
};

/** NaN is above every number. */
const weighFloat64: Weigh = (values, indexes, rows, [bound]) => {
  const boundIsNaN = +Number.isNaN(bound);
  for (let k = 0; k < rows; k++) {
    const value = values[indexes[k]];
    signs[k] = +(value > bound) - +(value < bound) + +Number.isNaN(value) - boundIsNaN;
  }
};

const weighInt64: Weigh = (limbs, indexes, rows, [boundLow, boundHigh]) => {
  for (let k = 0; k < rows; k++) {
    const high = limbs[2 * indexes[k] + 1];
    const low = limbs[2 * indexes[k]] >>> 0;
    const byLow = +(low > boundLow >>> 0) - +(low < boundLow >>> 0);
    signs[k] = high === boundHigh ? byLow : 2 * +(high > boundHigh) - 1;
  }
};

const widened = new Int32Array(MAX_SPANS);
const EACH = widened.map((_, at) => at);

function weighNarrow(name: 'int8' | 'int16', gathered: ValueArray): Weigh {
  return (values, indexes, rows, bound) => {
    GATHER_VALUES[name](values, indexes, rows, gathered, 0);
    widened.set(gathered.subarray(0, rows));
    weighInt32(widened, EACH, rows, Int32Array.of(bound[0]));
  };
}

const WEIGH: Partial<Record<FixedClass, Weigh>> = {
  int8: weighNarrow('int8', new Int8Array(MAX_SPANS)),
  int16: weighNarrow('int16', new Int16Array(MAX_SPANS)),
  int32: weighInt32,
  int53: weighFloat64,
  int64: weighInt64,
  float64: weighFloat64,
};

function weighText(vector: TextVector, indexes: Int32Array, rows: number, bound: TextVector): void {
  const { bytes, offsets, codes } = vector;
  for (let k = 0; k < rows; k++) {
    const entry = codes === null ? indexes[k] : codes[indexes[k]];
    spans[2 * k] = offsets[entry];
    spans[2 * k + 1] = offsets[entry + 1];
  }
  orderTexts({ bytes, spans }, rows, bound.bytes.subarray(0, bound.offsets[1]), signs);
}

/** False if it cannot. */
function weigh(vector: Vector, indexes: Int32Array, rows: number, bound: Vector): boolean {
  if (vector.class === 'text' && bound.class === 'text') weighText(vector, indexes, rows, bound);
  else if (vector.class === 'text' || bound.class === 'text' || !WEIGH[vector.class]) return false;
  else WEIGH[vector.class]?.(vector.values, indexes, rows, bound.values);
  return true;
}

/** `nullSign` is that of a NULL against a value. */
function weighNulls(
  { validity }: Vector,
  indexes: Int32Array,
  rows: number,
  bound: Vector,
  nullSign: number,
): void {
  const boundIsNull = bound.validity?.[0] === 0;
  if (boundIsNull) signs.fill(-nullSign, 0, rows);
  if (!validity) return;
  const sign = boundIsNull ? 0 : nullSign;
  for (let k = 0; k < rows; k++) if (validity[indexes[k]] === 0) signs[k] = sign;
}

/** Marks the tied rows that have won, keeps those that still tie, and counts the latter. */
function decide(from: Int32Array, rows: number, winner: number): number {
  let ties = 0;
  for (let k = 0; k < rows; k++) {
    const sign = signs[k];
    if (sign === 0) tied[ties++] = from[k];
    else if (sign === winner) winners[won++] = from[k];
  }
  return ties;
}

/**
 * The places, in order, of the rows that sort before the one row of `bound`, and perhaps of some
 * more. There are at most `MAX_SPANS` rows. The places are good until the next call.
 */
export function findContenders(
  { rows, columns }: Selection,
  keys: readonly SortKey[],
  bound: Batch,
): Int32Array {
  let [places, ties] = [EACH, rows];
  won = 0;
  for (const { column, descending, nullsFirst } of keys) {
    const { vector, indexes: all } = columns[column];
    if (ties < rows) GATHER_VALUES.int32(all, places, ties, tiedIndexes, 0);
    const indexes = ties < rows ? tiedIndexes : all;
    const winner = descending ? 1 : -1;
    if (!weigh(vector, indexes, ties, bound.columns[column])) {
      winners.set(places.subarray(0, ties), won);
      won += ties;
      break;
    }
    weighNulls(vector, indexes, ties, bound.columns[column], nullsFirst ? winner : -winner);
    [places, ties] = [tied, decide(places, ties, winner)];
    if (ties === 0) break;
  }
  return winners.subarray(0, won).sort();
}
