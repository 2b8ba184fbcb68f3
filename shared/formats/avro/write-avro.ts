import { randomBytes } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { assert, defined } from '../../errors/assert.ts';
import { bytesOfDatum } from '../../types/datum.ts';
import {
  type AvroSchema,
  type AvroType,
  type AvroValue,
  isUnion,
  MAGIC,
  pairOf,
  SYNC_BYTES,
} from './schema.ts';

class Output {
  private bytes = Buffer.allocUnsafe(4096);
  private length = 0;

  get written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  sized(value: string | Uint8Array): void {
    const bytes = bytesOfDatum(value);
    this.long(bytes.length);
    this.raw(bytes);
  }

  long(value: number | bigint): void {
    this.reserve(10);
    let zigzag = (BigInt(value) << 1n) ^ (BigInt(value) >> 63n);
    for (; zigzag > 127n; zigzag >>= 7n) this.bytes[this.length++] = Number(zigzag & 127n) | 128;
    this.bytes[this.length++] = Number(zigzag);
  }

  private reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    this.bytes = Buffer.concat([this.written], (this.length + more) * 2);
  }
}

/** The only unions are of null, first, and one other type. What a record lacks is null. */
function write(output: Output, schema: AvroSchema, value: AvroValue): void {
  if (isUnion(schema)) {
    output.long(value === null ? 0 : 1);
    if (value !== null) write(output, schema[1], value);
  } else if (typeof schema !== 'string') writeComplex(output, schema, value);
  else if (schema === 'float' || schema === 'double') {
    const floats = (schema === 'float' ? Float32Array : Float64Array).of(Number(value));
    output.raw(new Uint8Array(floats.buffer));
  } else if (schema === 'boolean') output.raw(Uint8Array.of(Number(value)));
  else if (typeof value === 'string' || value instanceof Uint8Array) output.sized(value);
  else {
    assert(typeof value === 'number' || typeof value === 'bigint', `an Avro ${schema} has a value`);
    output.long(value);
  }
}

function writeComplex(output: Output, schema: AvroType, value: AvroValue): void {
  const pair = pairOf(schema);
  if (pair && value instanceof Map) {
    writeItems(output, [...value], (entry) => {
      for (const [index, { type }] of pair.entries()) write(output, type, entry[index]);
    });
  } else if (Array.isArray(value)) {
    writeItems(output, value, (item) => write(output, defined(schema.items, 'item type'), item));
  } else if (value instanceof Map) {
    for (const { name, type } of schema.fields ?? []) write(output, type, value.get(name) ?? null);
  } else if (schema.type === 'fixed' && value instanceof Uint8Array) output.raw(value);
  else write(output, schema.type, value);
}

function writeItems<T>(output: Output, items: readonly T[], writeItem: (item: T) => void): void {
  if (items.length > 0) output.long(items.length);
  for (const item of items) writeItem(item);
  output.long(0);
}

/** A whole file, of one deflated block. */
export function writeAvro(
  schema: AvroSchema,
  metadata: Readonly<Record<string, string>>,
  records: readonly AvroValue[],
): Buffer {
  const output = new Output();
  const sync = randomBytes(SYNC_BYTES);
  const header = { ...metadata, 'avro.schema': JSON.stringify(schema), 'avro.codec': 'deflate' };
  output.raw(MAGIC);
  writeItems(output, Object.entries(header), ([key, value]) => {
    output.sized(key);
    output.sized(value);
  });
  output.raw(sync);
  if (records.length === 0) return output.written;
  const block = new Output();
  for (const record of records) write(block, schema, record);
  output.long(records.length);
  output.sized(deflateRawSync(block.written));
  output.raw(sync);
  return output.written;
}
