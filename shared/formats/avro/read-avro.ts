import { crc32, inflateRawSync } from 'node:zlib';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { ShoalError } from '../../errors/shoal-error.ts';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { viewOf } from '../data-view.ts';
import { decompress } from '../parquet/codecs.ts';
import { zstdBounds } from '../zstd/frames.ts';
import { decompressZstd } from '../zstd/native.ts';
import {
  type AvroSchema,
  type AvroType,
  type AvroValue,
  isUnion,
  MAGIC,
  pairOf,
  SYNC_BYTES,
} from './schema.ts';

const MAX_BLOCK_BYTES = 2 ** 30;
const SNAPPY_CHECKSUM_BYTES = 4;
/** Seven of these give 49 bits, which a double holds. */
const EXACT_VARINT_BYTES = 7;

function check(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new Error(problem);
}

class Cursor {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  take(length: number): Buffer {
    check(length >= 0 && length <= this.left, 'it ends too soon');
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  long(): number | bigint {
    let zigzag = 0;
    for (let index = 0, unit = 1; index < EXACT_VARINT_BYTES; index++, unit *= 128) {
      const byte = this.byte();
      zigzag += (byte & 127) * unit;
      if (byte < 128) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    let wide = BigInt(zigzag);
    for (let shift = 49n, byte = 128; byte >= 128; shift += 7n) {
      check(shift < 64n, 'a number is too long');
      byte = this.byte();
      wide |= BigInt(byte & 127) << shift;
    }
    const value = (wide >> 1n) ^ -(wide & 1n);
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  sized(): Buffer {
    return this.take(Number(this.long()));
  }

  /** Calls `read` for each item of an array or map. */
  each(read: () => void): void {
    for (let count = Number(this.long()); count !== 0; count = Number(this.long())) {
      if (count < 0) this.long();
      this.repeat(Math.abs(count), read);
    }
  }

  repeat(count: number, read: () => void): void {
    check(count >= 0 && count <= this.left, 'a count is impossible');
    for (let item = 0; item < count; item++) read();
  }

  private byte(): number {
    check(this.at < this.bytes.length, 'it ends too soon');
    return this.bytes[this.at++];
  }
}

type Read = (input: Cursor) => AvroValue;

const PRIMITIVES: ReadonlyMap<string, Read> = new Map<string, Read>([
  ['null', () => null],
  ['boolean', (input) => input.take(1)[0] !== 0],
  ['int', (input) => input.long()],
  ['long', (input) => input.long()],
  ['float', (input) => input.take(4).readFloatLE()],
  ['double', (input) => input.take(8).readDoubleLE()],
  ['bytes', (input) => input.sized()],
  ['string', (input) => input.sized().toString()],
]);

/** `named` gains the types that the schema defines, which its later parts may refer to. */
function readerOf(schema: AvroSchema | undefined, named: Map<string, Read>): Read {
  check(schema !== undefined, 'its schema is incomplete');
  if (typeof schema === 'string') {
    const read = named.get(schema.slice(schema.lastIndexOf('.') + 1));
    check(read !== undefined, `its schema has the unknown type "${schema}"`);
    return read;
  }
  if (isUnion(schema)) {
    const branches = schema.map((branch) => readerOf(branch, named));
    return (input) => {
      const read: Read | undefined = branches[Number(input.long())];
      check(read !== undefined, 'a value is of none of its types');
      return read(input);
    };
  }
  const read = complexReader(schema, named);
  if (schema.name) named.set(schema.name.slice(schema.name.lastIndexOf('.') + 1), read);
  return read;
}

function complexReader(schema: AvroType, named: Map<string, Read>): Read {
  switch (schema.type) {
    case 'record': {
      const fields = (schema.fields ?? []).map(({ name, type }) => ({
        name,
        read: readerOf(type, named),
      }));
      return (input) => {
        const record = new Map<string, AvroValue>();
        for (const { name, read } of fields) record.set(name, read(input));
        return record;
      };
    }
    case 'array': {
      const pair = pairOf(schema);
      if (pair) return mapReader(readerOf(pair[0].type, named), readerOf(pair[1].type, named));
      const read = readerOf(schema.items, named);
      return (input) => {
        const items: AvroValue[] = [];
        input.each(() => items.push(read(input)));
        return items;
      };
    }
    case 'map':
      return mapReader(readerOf('string', named), readerOf(schema.values, named));
    case 'fixed':
      return (input) => input.take(Number(schema.size));
    case 'enum':
      return readerOf('int', named);
    default:
      return readerOf(schema.type, named);
  }
}

function mapReader(key: Read, value: Read): Read {
  return (input) => {
    const entries = new Map<AvroValue, AvroValue>();
    input.each(() => entries.set(key(input), value(input)));
    return entries;
  };
}

function unsnappy(block: Buffer): Uint8Array {
  const input = block.subarray(0, -SNAPPY_CHECKSUM_BYTES);
  // A copy, since the next call reuses the memory.
  const output = decompress(
    'SNAPPY',
    input,
    readVarInt({ view: viewOf(input), offset: 0 }),
  ).slice();
  check(crc32(output) === block.readUInt32BE(input.length), 'a block fails its checksum');
  return output;
}

function unzstd(block: Buffer): Uint8Array {
  check(zstdBounds(block).most <= MAX_BLOCK_BYTES, 'a block is too large');
  return decompressZstd(block);
}

const CODECS = new Map<string, (block: Buffer) => Uint8Array>([
  ['null', (block) => block],
  ['deflate', (block) => inflateRawSync(block, { maxOutputLength: MAX_BLOCK_BYTES })],
  ['snappy', unsnappy],
  ['zstandard', unzstd],
]);

interface AvroFile {
  readonly metadata: ReadonlyMap<string, string>;
  readonly records: readonly AvroValue[];
}

/** Bytes in the records may share memory with `bytes`. Damage throws a plain Error. */
export function readAvro(bytes: Uint8Array): AvroFile {
  const input = new Cursor(bytesOf(bytes));
  check(input.take(MAGIC.length).equals(MAGIC), 'it is not an Avro file');
  const metadata = new Map<string, string>();
  input.each(() => metadata.set(input.sized().toString(), input.sized().toString()));
  const sync = input.take(SYNC_BYTES);
  const codec = metadata.get('avro.codec') ?? 'null';
  const unpack = CODECS.get(codec);
  if (!unpack)
    throw new ShoalError('featureNotSupported', `the Avro codec "${codec}" is not supported`);
  const read = readerOf(JSON.parse(metadata.get('avro.schema') ?? ''), new Map(PRIMITIVES));

  const records: AvroValue[] = [];
  while (input.left > 0) {
    const count = Number(input.long());
    const block = new Cursor(bytesOf(unpack(input.sized())));
    block.repeat(count, () => records.push(read(block)));
    check(block.left === 0 && input.take(SYNC_BYTES).equals(sync), 'a block ends wrongly');
  }
  return { metadata, records };
}
