// A batch travels as an Arrow IPC stream of a schema and one record batch. Arrow's library writes
// and reads the metadata; the body is copied straight between our arrays and the message, because
// the library's own reader and writer cost far more than a small batch does.

import { BufferRegion, FieldNode, Message, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { Field, Schema } from 'apache-arrow/schema';
import {
  type DataType,
  Decimal,
  FixedSizeBinary,
  Float64,
  Int8,
  Int16,
  Int32,
  Int64,
  Utf8,
} from 'apache-arrow/type';
import { LRUCache } from 'lru-cache';
import { assert } from '../errors/assert.ts';
import { type Allocator, HEAP } from '../memory/allocator.ts';
import { bytesOf, copyBytes } from '../memory/copy-bytes.ts';
import type { ValueClass } from '../types/value-class.ts';
import { allocateValues } from './allocate.ts';
import { copyRows, rowRange } from './select.ts';
import { sliceVector } from './slice.ts';
import type { Batch, Validity, Vector } from './vector.ts';

const ARROW_TYPES: Readonly<Record<ValueClass, DataType>> = {
  int8: new Int8(),
  int16: new Int16(),
  int32: new Int32(),
  int53: new Float64(),
  int64: new Int64(),
  int128: new Decimal(0, 38, 128),
  float64: new Float64(),
  interval: new FixedSizeBinary(24),
  text: new Utf8(),
};

/** A message starts with a continuation marker and the length of its metadata. */
const PREFIX_BYTES = 8;
const NO_BYTES = new Uint8Array(0);
const END_OF_STREAM = frame(NO_BYTES);

const encodedSchemas = new LRUCache<string, Uint8Array>({ max: 1024 });
const decodedSchemas = new LRUCache<string, readonly ValueClass[]>({ max: 1024 });

export function encodeBatch(batch: Batch, start = 0, end = batch.rows): Uint8Array {
  const rows = end - start;
  const nodes: FieldNode[] = [];
  const body: ArrayBufferView[] = [];
  for (const column of batch.columns) {
    const vector = plainRows(column, start, end);
    const { bitmap, nulls } = packValidity(vector.validity, rows);
    nodes.push(new FieldNode(rows, nulls));
    body.push(bitmap, ...valueBuffers(vector));
  }
  let bodyBytes = 0;
  const regions = body.map(({ byteLength }) => {
    const region = new BufferRegion(bodyBytes, byteLength);
    bodyBytes += padded(byteLength);
    return region;
  });
  const header = Message.from(new RecordBatch(rows, nodes, regions, null), bodyBytes);
  const schema = encodeSchema(batch.columns.map((vector) => vector.class));
  return concatenate([schema, frame(Message.encode(header)), ...body, END_OF_STREAM]);
}

/** The batch is a copy: it keeps no hold on `bytes`. */
export function decodeBatch(bytes: Uint8Array, memory: Allocator): Batch {
  const [schema, afterSchema] = unframe(bytesOf(bytes));
  const [metadata, body] = unframe(afterSchema);
  const message = Message.decode(metadata);
  assert(message.isRecordBatch(), 'a record batch follows the schema');
  const { length: rows, nodes, buffers } = message.header();
  let nextBuffer = 0;
  const take = () => {
    const { offset, length } = buffers[nextBuffer++];
    return body.subarray(offset, offset + length);
  };
  const columns = decodeSchema(schema).map((valueClass, index): Vector => {
    const bitmap = take();
    const validity = nodes[index].nullCount > 0 ? unpackValidity(bitmap, rows, memory) : null;
    if (valueClass !== 'text') {
      const values = allocateValues(valueClass, rows, memory);
      copyBytes(take(), values);
      return { class: valueClass, validity, values };
    }
    const offsets = memory.allocate(Int32Array, rows + 1);
    copyBytes(take(), offsets);
    const text = memory.allocate(Uint8Array, offsets[rows]);
    copyBytes(take(), text);
    return { class: 'text', validity, bytes: text, offsets, codes: null };
  });
  return { rows, columns };
}

/** Arrow's types do not tell all classes apart, so a field is named `position:class`. */
function encodeSchema(classes: readonly ValueClass[]): Uint8Array {
  const key = classes.join();
  let encoded = encodedSchemas.get(key);
  if (!encoded) {
    const fields = classes.map((name, at) => new Field(`${at}:${name}`, ARROW_TYPES[name], true));
    encoded = frame(Message.encode(Message.from(new Schema(fields))));
    encodedSchemas.set(key, encoded);
  }
  return encoded;
}

function decodeSchema(metadata: Buffer): readonly ValueClass[] {
  const key = metadata.toString('latin1');
  let classes = decodedSchemas.get(key);
  if (!classes) {
    const message = Message.decode(metadata);
    assert(message.isSchema(), 'a batch starts with its schema');
    classes = message.header().fields.map((field) => {
      const name = field.name.split(':')[1];
      assert(isValueClass(name), 'a field is named for its class');
      return name;
    });
    decodedSchemas.set(key, classes);
  }
  return classes;
}

function isValueClass(name: string): name is ValueClass {
  return Object.hasOwn(ARROW_TYPES, name);
}

function plainRows(vector: Vector, start: number, end: number): Vector {
  if (vector.class !== 'text' || !vector.codes) return sliceVector(vector, start, end);
  const column = { rows: vector.codes.length, columns: [vector] };
  return copyRows(column, rowRange(start, end), HEAP).columns[0];
}

function valueBuffers(vector: Vector): ArrayBufferView[] {
  if (vector.class !== 'text') return [vector.values];
  const { bytes, offsets } = vector;
  const first = offsets[0];
  const text = bytes.subarray(first, offsets[offsets.length - 1]);
  if (first === 0) return [offsets, text];
  const rebased = new Int32Array(offsets.length);
  for (let row = 0; row < offsets.length; row++) rebased[row] = offsets[row] - first;
  return [rebased, text];
}

function packValidity(validity: Validity, rows: number): { bitmap: Uint8Array; nulls: number } {
  if (!validity) return { bitmap: NO_BYTES, nulls: 0 };
  const bitmap = new Uint8Array(Math.ceil(rows / 8));
  let nulls = rows;
  for (let row = 0; row < rows; row++) {
    bitmap[row >>> 3] |= validity[row] << (row & 7);
    nulls -= validity[row];
  }
  return { bitmap: nulls > 0 ? bitmap : NO_BYTES, nulls };
}

function unpackValidity(bitmap: Uint8Array, rows: number, memory: Allocator): Uint8Array {
  const validity = memory.allocate(Uint8Array, rows);
  for (let row = 0; row < rows; row++) validity[row] = (bitmap[row >>> 3] >>> (row & 7)) & 1;
  return validity;
}

function padded(bytes: number): number {
  return Math.ceil(bytes / 8) * 8;
}

function concatenate(parts: readonly ArrayBufferView[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + padded(part.byteLength), 0));
  let at = 0;
  for (const part of parts) {
    if (part.byteLength > 0) copyBytes(part, whole, at);
    at += padded(part.byteLength);
  }
  return whole;
}

function frame(metadata: Uint8Array): Uint8Array {
  return concatenate([Int32Array.of(-1, padded(metadata.length)), metadata]);
}

function unframe(bytes: Buffer): [metadata: Buffer, rest: Buffer] {
  const end = PREFIX_BYTES + bytes.readInt32LE(4);
  return [bytes.subarray(PREFIX_BYTES, end), bytes.subarray(end)];
}
