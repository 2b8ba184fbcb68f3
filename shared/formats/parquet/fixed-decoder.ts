import { assert, defined } from '../../errors/assert.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { containsRange, type Range, SAFE_RANGE, unionRange } from '../../types/range.ts';
import { isExact, type SqlType } from '../../types/sql-type.ts';
import { allocateValues } from '../../vectors/allocate.ts';
import { GATHER_VALUES } from '../../vectors/gather.ts';
import { type FixedClass, LAYOUTS, type ValueArray } from '../../vectors/vector.ts';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { gather } from './gather.ts';
import { halfFloat } from './half-float.ts';
import { type Integers, integersOf, multiplied } from './integer-forms.ts';
import { lookUpEntries } from './kernels/look-up-entries.ts';
import type { LeafType } from './leaf-types.ts';
import { storeIntegers } from './store-integers.ts';
import type { DecodedChunk, Nulls, ValueDecoder } from './value-decoder.ts';
import { divisorOf, factorBetween, Unrepresentable } from './widening.ts';
import type { Workspace } from './workspace.ts';

function storeFloats(view: DataView, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = view.getFloat32(i * 4, true);
}

function storeHalves(view: DataView, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = halfFloat(view.getUint16(i * 2, true));
}

/** Months, days and milliseconds. */
function storeIntervals(view: DataView, out: Float64Array): void {
  for (let at = 0; at < out.length; at += 3) {
    out[at] = view.getInt32(at * 4, true);
    out[at + 1] = view.getInt32(at * 4 + 4, true);
    out[at + 2] = view.getUint32(at * 4 + 8, true) * 1000;
  }
}

/** As Shoal's tables have them: months, days and microseconds. */
function storeLongIntervals(view: DataView, out: Float64Array): void {
  for (let at = 0, from = 0; at < out.length; at += 3, from += 16) {
    out[at] = view.getInt32(from, true);
    out[at + 1] = view.getInt32(from + 4, true);
    out[at + 2] = view.getInt32(from + 12, true) * 2 ** 32 + view.getUint32(from + 8, true);
  }
}

/** Decodes every type but text, straight into the class that was asked for. */
export class FixedDecoder implements ValueDecoder {
  private readonly class: FixedClass;
  private readonly type: SqlType;
  private readonly stride: number;
  private readonly values: ValueArray;
  private filled = 0;
  private dictionary: ValueArray | undefined;
  private extent: Range | undefined;

  constructor(
    private readonly leaf: LeafType,
    target: { readonly type: SqlType; readonly class: FixedClass; readonly capacity: number },
    memory: Allocator,
    private readonly workspace: Workspace,
  ) {
    this.class = target.class;
    this.type = target.type;
    this.stride = LAYOUTS[target.class].stride;
    this.values = allocateValues(target.class, target.capacity, memory);
  }

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = allocateValues(this.class, count, this.workspace.memory);
    this.store(plain, count, this.dictionary);
  }

  appendPlain(plain: Uint8Array, count: number): void {
    this.store(plain, count, this.take(count));
  }

  appendCodes(codes: Int32Array): void {
    const dictionary = defined(this.dictionary, 'dictionary');
    const out = this.take(codes.length);
    if (lookUpEntries(dictionary, codes, out)) return;
    GATHER_VALUES[this.class](dictionary, codes, codes.length, out, 0);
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

  private take(count: number): ValueArray {
    const start = this.filled;
    this.filled += count * this.stride;
    return this.values.subarray(start, this.filled);
  }

  private store(plain: Uint8Array, count: number, out: ValueArray): void {
    const { leaf } = this;
    expectValid(plain.length >= count * leaf.width, 'too few values');
    if (isExact(leaf.type) && isExact(this.type)) {
      const extent = this.storeExact(integersOf(plain, count, leaf, this.workspace), out);
      this.extent = unionRange(this.extent ?? extent, extent);
      return;
    }
    assert(out instanceof Float64Array, 'inexact types are held in doubles');
    if (isExact(leaf.type))
      this.storeAsDoubles(integersOf(plain, count, leaf, this.workspace), out);
    else if (leaf.physical === 'DOUBLE') copyBytes(plain.subarray(0, out.byteLength), out);
    else if (leaf.physical === 'FLOAT') storeFloats(viewOf(plain), out);
    else if (leaf.type.kind === 'real') storeHalves(viewOf(plain), out);
    else if (leaf.width === 16) storeLongIntervals(viewOf(plain), out);
    else storeIntervals(viewOf(plain), out);
  }

  private storeExact(integers: Integers, out: ValueArray): Range {
    const factor = factorBetween(this.leaf.type, this.type);
    if (factor === 1n) return storeIntegers(integers, this.class, out);
    const { memory } = this.workspace;
    const products = memory.allocate(Int32Array, 4 * integers.count);
    const extent = storeIntegers(multiplied(integers, factor, products), this.class, out);
    memory.free(products);
    return extent;
  }

  private storeAsDoubles(integers: Integers, out: Float64Array): void {
    const isSafe = containsRange(SAFE_RANGE, storeIntegers(integers, 'int53', out));
    if (!isSafe) throw new Unrepresentable();
    const divisor = divisorOf(this.leaf.type);
    for (let i = 0; i < out.length; i++) out[i] /= divisor;
  }
}
