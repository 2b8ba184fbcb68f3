import { assert, defined } from '../../errors/assert.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { type Range, unionRange } from '../../types/range.ts';
import { isExact } from '../../types/sql-type.ts';
import { type FixedClass, LAYOUTS, type ValueArray } from '../../vectors/vector.ts';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { gather } from './gather.ts';
import { integersOf } from './integer-forms.ts';
import type { FlatField } from './schema.ts';
import { storeIntegers } from './store-integers.ts';
import type { DecodedChunk, Nulls, ValueDecoder } from './value-decoder.ts';
import type { Workspace } from './workspace.ts';

function storeFloats(view: DataView, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = view.getFloat32(i * 4, true);
}

function storeDoubles(view: DataView, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = view.getFloat64(i * 8, true);
}

/** Months, days and milliseconds. */
function storeIntervals(view: DataView, out: Float64Array): void {
  for (let at = 0; at < out.length; at += 3) {
    out[at] = view.getInt32(at * 4, true);
    out[at + 1] = view.getInt32(at * 4 + 4, true);
    out[at + 2] = view.getUint32(at * 4 + 8, true) * 1000;
  }
}

/** Decodes every type but text, straight into the class that was asked for. */
export class FixedDecoder implements ValueDecoder {
  private readonly field: FlatField;
  private readonly class: FixedClass;
  private readonly stride: number;
  private readonly workspace: Workspace;
  private readonly values: ValueArray;
  private filled = 0;
  private dictionary: ValueArray | undefined;
  private extent: Range | undefined;

  constructor(
    field: FlatField,
    valueClass: FixedClass,
    rows: number,
    memory: Allocator,
    workspace: Workspace,
  ) {
    this.field = field;
    this.class = valueClass;
    this.stride = LAYOUTS[valueClass].stride;
    this.workspace = workspace;
    this.values = this.allocate(memory, rows);
  }

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = this.allocate(this.workspace.memory, count);
    if (count > 0) this.store(plain, count, this.dictionary);
  }

  appendPlain(plain: Uint8Array, count: number): void {
    this.store(plain, count, this.take(count));
  }

  appendCodes(codes: Int32Array): void {
    gather(defined(this.dictionary, 'dictionary'), codes, this.take(codes.length), this.stride);
  }

  finish(nulls: Nulls | undefined): DecodedChunk {
    const { values, stride, extent } = this;
    if (this.dictionary) this.workspace.memory.free(this.dictionary);
    if (nulls) {
      // What the NULLs after the last value will hold.
      this.take(1).fill(0);
      gather(values, nulls.ranks.subarray(0, -1), values, stride);
    }
    return { vector: { class: this.class, validity: nulls?.validity ?? null, values }, extent };
  }

  private allocate(memory: Allocator, count: number): ValueArray {
    return memory.allocate<ValueArray>(LAYOUTS[this.class].array, count * this.stride);
  }

  private take(count: number): ValueArray {
    const start = this.filled;
    this.filled += count * this.stride;
    return this.values.subarray(start, this.filled);
  }

  private store(plain: Uint8Array, count: number, out: ValueArray): void {
    const { field, workspace } = this;
    expectValid(plain.length >= count * field.width, 'too few values');
    if (isExact(field.type)) {
      const integers = integersOf(plain, count, field, workspace);
      const extent = storeIntegers(integers, this.class, out, workspace);
      this.extent = unionRange(this.extent ?? extent, extent);
      return;
    }
    assert(out instanceof Float64Array, 'inexact types are held in doubles');
    if (field.physical === 'FLOAT') storeFloats(viewOf(plain), out);
    else if (field.physical === 'DOUBLE') storeDoubles(viewOf(plain), out);
    else storeIntervals(viewOf(plain), out);
  }
}
