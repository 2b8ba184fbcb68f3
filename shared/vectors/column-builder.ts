import { assert } from '../errors/assert.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import type { Allocator, ArrayType } from '../memory/allocator.ts';
import { copyBytes, copyInPieces } from '../memory/copy-bytes.ts';
import type { ValueClass } from '../types/value-class.ts';
import { GATHER_VALUES, gatherOffsets, gatherText, gatherValidity } from './gather.ts';
import { gatherInPlace } from './gather-in-place.ts';
import {
  type FixedClass,
  LAYOUTS,
  type SelectedColumn,
  type ValueArray,
  type Vector,
} from './vector.ts';

/** Offsets are 32-bit. */
const MAX_TEXT_BYTES = 2 ** 31 - 1;

/** An array that at least doubles when it grows. It starts with just what is asked for. */
class Growing<T extends ValueArray | Uint8Array> {
  private array: T | undefined;
  /** The least length of the next array: as a rule, a little more than the last one held. */
  expected = 0;

  constructor(
    private readonly type: ArrayType<T>,
    private readonly memory: Allocator,
  ) {}

  reserve(length: number): T {
    const old = this.array;
    if (old && old.length >= length) return old;
    const capacity = Math.max(length, old ? old.length * 2 : this.expected);
    this.array = this.memory.allocate(this.type, capacity);
    if (old) {
      copyInPieces(old, this.array);
      this.memory.free(old);
    }
    return this.array;
  }

  /** Leaves the array to whoever has a view of it. */
  abandon(usedLength: number): void {
    this.array = undefined;
    this.expected = usedLength + (usedLength >>> 3);
  }

  free(): void {
    if (this.array) this.memory.free(this.array);
    this.abandon(0);
  }
}

/** Collects one column. Its text has no codes, and it has validity only once its input does. */
export abstract class ColumnBuilder {
  protected rows = 0;
  private readonly validity: Growing<Uint8Array>;
  private hasValidity = false;

  static of(valueClass: ValueClass, memory: Allocator): ColumnBuilder {
    return valueClass === 'text' ? new TextBuilder(memory) : new FixedBuilder(valueClass, memory);
  }

  constructor(memory: Allocator) {
    this.validity = new Growing(Uint8Array, memory);
  }

  /** Gives the bytes that the rows added. `consecutive` promises that of the column's indexes. */
  append(column: SelectedColumn, rows: number, consecutive: boolean): number {
    const at = this.rows;
    const { validity } = column.vector;
    if (validity) {
      const target = this.validity.reserve(at + rows);
      if (!this.hasValidity) target.fill(1, 0, at);
      this.hasValidity = true;
      const { indexes } = column;
      const first = indexes[0];
      if (consecutive) copyBytes(validity.subarray(first, first + rows), target, at);
      else if (!gatherInPlace(validity, { size: 1 }, { indexes, rows }, target, at)) {
        gatherValidity(validity, indexes, rows, target, at);
      }
    } else if (this.hasValidity) {
      this.validity.reserve(at + rows).fill(1, at, at + rows);
    }
    const bytes = this.appendValues(column, rows, consecutive);
    this.rows += rows;
    return bytes;
  }

  /** Before the first rows: its arrays will be made this large at once. */
  expect(rows: number, _textBytes: number): void {
    this.validity.expected = rows;
  }

  /** Starts again in the same arrays. */
  reset(): void {
    this.rows = 0;
    this.hasValidity = false;
  }

  /** Starts again in new arrays, so that views of the old ones stay good. */
  abandon(): void {
    if (this.hasValidity) this.validity.abandon(this.rows);
    this.reset();
  }

  free(): void {
    this.validity.free();
    this.reset();
  }

  abstract view(): Vector;

  protected abstract appendValues(
    column: SelectedColumn,
    rows: number,
    consecutive: boolean,
  ): number;

  protected viewValidity(): Uint8Array | null {
    return this.hasValidity ? this.validity.reserve(this.rows).subarray(0, this.rows) : null;
  }
}

class FixedBuilder extends ColumnBuilder {
  private readonly values: Growing<ValueArray>;
  private readonly stride: number;

  constructor(
    private readonly valueClass: FixedClass,
    memory: Allocator,
  ) {
    super(memory);
    this.values = new Growing<ValueArray>(LAYOUTS[valueClass].array, memory);
    this.stride = LAYOUTS[valueClass].stride;
  }

  view(): Vector {
    const length = this.rows * this.stride;
    const values = this.values.reserve(length).subarray(0, length);
    return { class: this.valueClass, validity: this.viewValidity(), values };
  }

  override expect(rows: number, textBytes: number): void {
    this.values.expected = rows * this.stride;
    super.expect(rows, textBytes);
  }

  override abandon(): void {
    this.values.abandon(this.rows * this.stride);
    super.abandon();
  }

  override free(): void {
    this.values.free();
    super.free();
  }

  protected appendValues(column: SelectedColumn, rows: number, consecutive: boolean): number {
    const { vector, indexes } = column;
    assert(vector.class === this.valueClass, 'a vector has the class of its shape');
    const { stride } = this;
    const target = this.values.reserve((this.rows + rows) * stride);
    const size = stride * target.BYTES_PER_ELEMENT;
    if (consecutive) {
      const first = indexes[0] * stride;
      const source = vector.values.subarray(first, first + rows * stride);
      copyBytes(source, target, this.rows * size);
    } else if (!gatherInPlace(vector.values, { size }, { indexes, rows }, target, this.rows)) {
      GATHER_VALUES[vector.class](vector.values, indexes, rows, target, this.rows);
    }
    return rows * size;
  }
}

class TextBuilder extends ColumnBuilder {
  private readonly offsets: Growing<Int32Array>;
  private readonly bytes: Growing<Uint8Array>;
  private usedBytes = 0;

  constructor(memory: Allocator) {
    super(memory);
    this.offsets = new Growing(Int32Array, memory);
    this.bytes = new Growing(Uint8Array, memory);
  }

  view(): Vector {
    const bytes = this.bytes.reserve(this.usedBytes).subarray(0, this.usedBytes);
    const offsets = this.reserveOffsets(this.rows).subarray(0, this.rows + 1);
    return { class: 'text', validity: this.viewValidity(), bytes, offsets, codes: null };
  }

  override expect(rows: number, textBytes: number): void {
    this.offsets.expected = rows + 1;
    this.bytes.expected = Math.min(textBytes, MAX_TEXT_BYTES);
    super.expect(rows, textBytes);
  }

  override reset(): void {
    this.usedBytes = 0;
    super.reset();
  }

  override abandon(): void {
    this.offsets.abandon(this.rows + 1);
    this.bytes.abandon(this.usedBytes);
    super.abandon();
  }

  override free(): void {
    this.offsets.free();
    this.bytes.free();
    super.free();
  }

  protected appendValues(column: SelectedColumn, rows: number, consecutive: boolean): number {
    const { vector, indexes } = column;
    assert(vector.class === 'text', 'a vector has the class of its shape');
    const start = this.usedBytes;
    const offsets = this.reserveOffsets(this.rows + rows);
    const end = gatherOffsets(vector, indexes, rows, offsets, this.rows);
    if (end > MAX_TEXT_BYTES) {
      throw new ShoalError('programLimitExceeded', 'a column holds more than 2 GiB of text');
    }
    const target = this.bytes.reserve(end);
    if (consecutive && !vector.codes) {
      const first = vector.offsets[indexes[0]];
      copyBytes(vector.bytes.subarray(first, first + end - start), target, start);
    } else {
      gatherText(vector, indexes, rows, target, start);
    }
    this.usedBytes = end;
    return end - start + rows * offsets.BYTES_PER_ELEMENT;
  }

  private reserveOffsets(rows: number): Int32Array {
    const offsets = this.offsets.reserve(rows + 1);
    offsets[0] = 0;
    return offsets;
  }
}
