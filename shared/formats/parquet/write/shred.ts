// Takes nested values, which are byte strings (types/nested-tags.ts), apart into Parquet's leaves.

import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { ShoalError } from '../../../errors/shoal-error.ts';
import { readBytes, readFloat, readInteger, skipItem } from '../../../types/nested-reader.ts';
import { END, NULL, ZERO } from '../../../types/nested-tags.ts';
import { isNested } from '../../../types/sql-type.ts';
import { classOf, isWide, type ValueClass } from '../../../types/value-class.ts';
import { LAYOUTS, type TextVector, type Vector } from '../../../vectors/vector.ts';
import type { Field } from '../../iceberg/model.ts';
import type { LeafData } from './encode-chunk.ts';

/** An interval's item has its length, in two numbers, before its three parts. */
const INTERVAL_ITEMS = { skipped: 2, all: 5 };

let unescaped = new Uint8Array(0);

/** Gathers the levels and values of one leaf. */
class Collector {
  private readonly class: ValueClass;
  private readonly repetitions = new ByteWriter();
  private readonly definitions = new ByteWriter();
  private readonly values = new ByteWriter();
  private readonly offsets = new ByteWriter();
  private count = 0;

  constructor({ type }: Field) {
    const narrowest = classOf(type);
    this.class = narrowest === 'int8' || narrowest === 'int16' ? 'int32' : narrowest;
    this.offsets.appendInt32(0);
  }

  addLevels(repetition: number, definition: number): void {
    this.repetitions.appendUint8(repetition);
    this.definitions.appendUint8(definition);
  }

  /** Gives the offset after the item. */
  addValue(bytes: Uint8Array, start: number): number {
    const { values } = this;
    const end = skipItem(bytes, start);
    this.count++;
    if (this.class === 'text') {
      if (unescaped.length < end - start) unescaped = new Uint8Array(2 * (end - start));
      const length = readBytes(bytes, start, unescaped);
      for (let at = 0; at < length; at++) values.appendUint8(unescaped[at]);
      this.offsets.appendInt32(values.index);
    } else if (this.class === 'interval') {
      for (
        let item = 0, at = start + 1;
        item < INTERVAL_ITEMS.all;
        item++, at = skipItem(bytes, at)
      ) {
        if (item >= INTERVAL_ITEMS.skipped) values.appendFloat64(readInteger(bytes, at));
      }
    } else if (isWide(this.class)) {
      this.addLimbs(bytes, start, end, 4 * LAYOUTS[this.class].stride);
    } else if (this.class === 'int32') {
      values.appendInt32(readInteger(bytes, start));
    } else {
      values.appendFloat64((this.class === 'int53' ? readInteger : readFloat)(bytes, start));
    }
    return end;
  }

  finish(rows: number): LeafData {
    const definitions = this.definitions.getBytes();
    const repetitions = this.repetitions.getBytes();
    const levels = { rows, count: definitions.length, definitions, repetitions };
    return { ...levels, vector: this.vector(), vectorRows: this.count };
  }

  /** A negative number's bytes are those of its magnitude, inverted: its two's complement less one. */
  private addLimbs(bytes: Uint8Array, start: number, end: number, size: number): void {
    let carry = bytes[start] < ZERO ? 1 : 0;
    const extension = carry * 0xff;
    for (let at = end - 1; at > end - 1 - size; at--) {
      const sum = (at > start ? bytes[at] : extension) + carry;
      this.values.appendUint8(sum & 0xff);
      carry = sum >> 8;
    }
  }

  private vector(): Vector {
    if (this.class === 'text') {
      const offsets = new Int32Array(this.offsets.buffer, 0, this.count + 1);
      return { class: 'text', validity: null, bytes: this.values.getBytes(), offsets, codes: null };
    }
    const { array, stride } = LAYOUTS[this.class];
    const values = new array(this.values.buffer, 0, this.count * stride);
    return { class: this.class, validity: null, values };
  }
}

/** A place in a nested value. */
interface Part {
  readonly field: Field;
  /** The definition level of a value here, and the repetition level of the list that it is in. */
  readonly definition: number;
  readonly repetition: number;
  readonly parts: readonly Part[];
  readonly leaves: readonly Collector[];
}

function partOf(field: Field, above: number, repetition: number): Part {
  const definition = above + Number(!field.required);
  const repeats = Number(field.type.kind !== 'struct');
  const parts = field.children.map((child) =>
    partOf(child, definition + repeats, repetition + repeats),
  );
  const leaves = isNested(field.type)
    ? parts.flatMap((part) => part.leaves)
    : [new Collector(field)];
  return { field, definition, repetition, parts, leaves };
}

function addLevels({ leaves }: Part, repetition: number, definition: number): void {
  for (const leaf of leaves) leaf.addLevels(repetition, definition);
}

function addNull(part: Part, repetition: number): void {
  if (part.field.required) {
    const message = `null value in "${part.field.name}", a required part of a nested column`;
    throw new ShoalError('notNullViolation', message);
  }
  addLevels(part, repetition, part.definition - 1);
}

/** Gives the offset after the item. */
function addItem(part: Part, bytes: Uint8Array, start: number, repetition: number): number {
  if (bytes[start] === NULL) {
    addNull(part, repetition);
    return start + 1;
  }
  if (part.parts.length === 0) {
    addLevels(part, repetition, part.definition);
    return part.leaves[0].addValue(bytes, start);
  }
  let at = start + 1;
  if (bytes[at] === END) addLevels(part, repetition, part.definition);
  // A struct goes round once.
  for (let level = repetition; bytes[at] !== END; level = part.repetition + 1) {
    for (const inner of part.parts) at = addItem(inner, bytes, at, level);
  }
  return at + 1;
}

/** The leaves of a nested column, in the order of the schema. */
export function shred(field: Field, vector: TextVector, rows: number): LeafData[] {
  const { bytes, offsets, codes, validity } = vector;
  const root = partOf(field, 0, 0);
  for (let row = 0; row < rows; row++) {
    if (validity?.[row] === 0) addNull(root, 0);
    else addItem(root, bytes, offsets[codes ? codes[row] : row], 0);
  }
  return root.leaves.map((leaf) => leaf.finish(rows));
}
