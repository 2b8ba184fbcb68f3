import { ShoalError } from '../../errors/shoal-error.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { copyInPieces, zero, zeroInPieces } from '../../memory/copy-bytes.ts';
import type { ValueClass } from '../../types/value-class.ts';
import { wordsOf } from '../../vectors/hash.ts';
import { copyTexts, type Texts } from '../../vectors/spans.ts';
import {
  BATCH_ROWS,
  type FixedClass,
  type FixedVector,
  LAYOUTS,
  type TextVector,
  type Validity,
  type ValueArray,
  type Vector,
} from '../../vectors/vector.ts';

const MAX_TEXT_BYTES = 2 ** 30;

export const NO_BYTES = new Uint8Array(0);
const NO_WORDS = wordsOf(NO_BYTES);
export const FIRST_ROWS = Int32Array.from({ length: BATCH_ROWS }, (_, row) => row);

let allValid = new Uint8Array(0);

/** A vector's validity, with ones standing in where it has no NULL. */
export function validityOf(vector: Vector): Uint8Array {
  if (vector.validity) return vector.validity;
  // Both bound the number of rows from above.
  const rows = vector.class === 'text' ? (vector.codes ?? vector.offsets) : vector.values;
  if (allValid.length < rows.length) allValid = new Uint8Array(rows.length * 2).fill(1);
  return allValid;
}

export const isAllValid = (array: unknown) => array === allValid;

export function fillSequence(indexes: Int32Array, start: number, count: number): Int32Array {
  for (let at = 0; at < count; at++) indexes[at] = start + at;
  return indexes;
}

/** A longer copy with zeros at its end. The original is freed. */
export function grown<T extends ValueArray | Uint8Array>(
  array: T,
  length: number,
  memory: Allocator,
): T {
  const type = array.constructor as Parameters<typeof memory.allocate<T>>[0];
  const longer = memory.allocate(type, length);
  copyInPieces(array, longer);
  zeroInPieces(longer, array.byteLength);
  if (array.length > 0) memory.free(array);
  return longer;
}

/** State with a row for each group. Rows are zero until they are written. */
export interface GrowingColumn {
  grow(rows: number): void;
  /** Makes the first `rows` rows zero again. */
  clear(rows: number): void;
  /** About what those rows take, without spare room. */
  bytesOf(rows: number): number;
}

/** A vector that compiled code writes: the results of a projection, or keys and totals. */
export class FixedColumn implements FixedVector, GrowingColumn {
  readonly class: FixedClass;
  validity: Validity;
  values: ValueArray;
  private readonly memory: Allocator;

  constructor(valueClass: FixedClass, nullable: boolean, memory: Allocator) {
    this.class = valueClass;
    this.validity = nullable ? NO_BYTES : null;
    this.values = new LAYOUTS[valueClass].array(0);
    this.memory = memory;
  }

  grow(rows: number): void {
    this.values = grown(this.values, rows * LAYOUTS[this.class].stride, this.memory);
    this.validity &&= grown(this.validity, rows, this.memory);
  }

  clear(rows: number): void {
    zero(this.values, rows * LAYOUTS[this.class].stride);
    if (this.validity) zero(this.validity, rows);
  }

  bytesOf(rows: number): number {
    return rows * LAYOUTS[this.class].stride * this.values.BYTES_PER_ELEMENT;
  }
}

/** Written in the order of its rows. Writing a row again drops those after it. */
export class TextColumn implements TextVector, GrowingColumn {
  readonly class = 'text';
  readonly codes = null;
  validity: Validity;
  bytes: Uint8Array = NO_BYTES;
  words = NO_WORDS;
  offsets: Int32Array = new Int32Array(0);
  private readonly memory: Allocator;

  constructor(nullable: boolean, memory: Allocator) {
    this.validity = nullable ? NO_BYTES : null;
    this.memory = memory;
  }

  grow(rows: number): void {
    this.offsets = grown(this.offsets, rows + 1, this.memory);
    this.validity &&= grown(this.validity, rows, this.memory);
  }

  clear(rows: number): void {
    if (this.validity) zero(this.validity, rows);
  }

  bytesOf(rows: number): number {
    return 4 * rows + this.offsets[rows];
  }

  put(row: number, source: Uint8Array, start: number, end: number): void {
    const shift = this.offsets[row] - start;
    if (end + shift > this.bytes.length) this.makeRoom(end + shift);
    const bytes = this.bytes;
    for (let at = start; at < end; at++) bytes[at + shift] = source[at];
    this.offsets[row + 1] = end + shift;
  }

  putWords(row: number, source: DataView, start: number, end: number): void {
    const shift = this.offsets[row] - start;
    if (end + shift > this.bytes.length) this.makeRoom(end + shift);
    const { words } = this;
    this.offsets[row + 1] = end + shift;
    if (end - start < 4) {
      for (let at = start; at < end; at++) words.setUint8(at + shift, source.getUint8(at));
      return;
    }
    for (let at = start; at < end - 4; at += 4)
      words.setInt32(at + shift, source.getInt32(at, true), true);
    words.setInt32(end - 4 + shift, source.getInt32(end - 4, true), true);
  }

  putAll(firstRow: number, texts: Texts, count: number): void {
    const { offsets } = this;
    const { spans } = texts;
    let end = offsets[firstRow];
    for (let k = 0; k < count; k++) {
      end += spans[2 * k + 1] - spans[2 * k];
      offsets[firstRow + k + 1] = end;
    }
    if (end > this.bytes.length) this.makeRoom(end);
    copyTexts(texts, count, this.bytes, offsets[firstRow]);
  }

  protected makeRoom(needed: number): void {
    if (needed > MAX_TEXT_BYTES) {
      throw new ShoalError('programLimitExceeded', 'a batch of text is larger than 1 GiB');
    }
    const { bytes, memory } = this;
    // Unlike `grown`, this leaves the spare pages untouched.
    this.bytes = memory.allocate(Uint8Array, Math.min(needed * 2 + 4096, MAX_TEXT_BYTES));
    copyInPieces(bytes, this.bytes);
    if (bytes.length > 0) memory.free(bytes);
    this.words = wordsOf(this.bytes);
  }
}

/** A column with room for one batch. */
export function batchColumn(
  valueClass: ValueClass,
  nullable: boolean,
  memory: Allocator,
): FixedColumn | TextColumn {
  const column =
    valueClass === 'text'
      ? new TextColumn(nullable, memory)
      : new FixedColumn(valueClass, nullable, memory);
  column.grow(BATCH_ROWS);
  return column;
}
