import type { BitmapIndex } from '../formats/parquet/bitmap-index.ts';
import type { RowRanges } from '../formats/parquet/row-ranges.ts';
import { lowestBit } from '../vectors/bits.ts';
import type { Predicate, Test } from './predicate.ts';
import { RangeBuilder } from './range-sets.ts';
import { valueAt } from './sorted-values.ts';

/** Whether a bitmap index on its column tells just which rows pass. */
export function suitsBitmaps({ kind, term }: Test): boolean {
  return kind !== 'compare' && (term.factor ?? 1n) === 1n;
}

/** The rows whose bits are set. */
export function rangesOfBitmap(bitmap: Uint8Array, rows: number): RowRanges {
  const ranges = new RangeBuilder();
  for (let first = 0; first < rows; first += 8) {
    const byte = bitmap[first >>> 3];
    if (byte === 0xff) ranges.add(first, Math.min(first + 8, rows));
    else {
      for (let rest = byte; rest !== 0; rest &= rest - 1) {
        const row = first + lowestBit(rest);
        if (row < rows) ranges.add(row, row + 1);
      }
    }
  }
  return ranges.finish();
}

export function fullBitmap(rows: number): Uint8Array {
  return new Uint8Array(Math.ceil(rows / 8)).fill(0xff);
}

/** The rows that may satisfy a predicate: exactly those, if every test has an index. */
export function rangesByBitmaps(
  predicate: Predicate,
  rows: number,
  indexOf: (column: number) => BitmapIndex | undefined,
): RowRanges {
  const none = () => new Uint8Array(Math.ceil(rows / 8));

  function passing(test: Test): Uint8Array {
    const index = suitsBitmaps(test) && indexOf(test.term.column);
    if (!index) return fullBitmap(rows);
    const marked = none();
    const values = 'values' in test ? test.values : [];
    for (let at = 0; at < values.length; at++) index.mark(valueAt(values, at), marked);
    if (test.kind !== 'in') index.mark(null, marked);
    return test.kind === 'in' || test.kind === 'isNull' ? marked : marked.map((byte) => ~byte);
  }

  function satisfying(part: Predicate): Uint8Array {
    if (part.kind === 'opaque') return fullBitmap(rows);
    if (!('args' in part)) return passing(part);
    const isAnd = part.kind === 'and';
    const result = isAnd ? fullBitmap(rows) : none();
    for (const arg of part.args) {
      const other = satisfying(arg);
      for (let at = 0; at < result.length; at++) {
        result[at] = isAnd ? result[at] & other[at] : result[at] | other[at];
      }
    }
    return result;
  }

  return rangesOfBitmap(satisfying(predicate), rows);
}
