// Thrift's compact protocol. With the footer cache off it runs twice a query, where hyparquet's
// reader takes several times as long, and it sets aside no more than the bytes can fill.

import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';

const TYPES = {
  stop: 0,
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  struct: 12,
};
const MAX_DEPTH = 32;
const LONG_LIST = 15;
/** A double holds so many of a varint's bytes exactly. */
const SAFE_VARINT_BYTES = 7;
/** Parquet's structures have no higher field numbers. */
const FIELD_NAMES = Array.from({ length: 32 }, (_, id) => `field_${id}`);

export class CompactReader {
  offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Field 1 becomes `field_1`. An i64 is a bigint, and a binary is a view of the input. */
  struct(depth = 0): object {
    const fields: Record<string, unknown> = {};
    for (let id = 0, head = this.byte(); head !== TYPES.stop; head = this.byte()) {
      id = head >> 4 ? id + (head >> 4) : this.integer();
      const value = this.value(head & 0xf, depth + 1);
      if (id >= 0 && id < FIELD_NAMES.length) fields[FIELD_NAMES[id]] = value;
    }
    return fields;
  }

  private value(type: number, depth: number): unknown {
    expectValid(depth < MAX_DEPTH, 'malformed data');
    switch (type) {
      case TYPES.true:
      case TYPES.false:
        return type === TYPES.true;
      case TYPES.byte:
        return (this.byte() << 24) >> 24;
      case TYPES.i16:
      case TYPES.i32:
        return this.integer();
      case TYPES.i64:
        return this.long();
      case TYPES.double:
        return viewOf(this.take(8)).getFloat64(0, true);
      case TYPES.binary:
        return this.take(this.varint());
      case TYPES.list:
        return this.list(depth);
      default:
        expectValid(type === TYPES.struct, 'malformed data');
        return this.struct(depth);
    }
  }

  private list(depth: number): unknown[] {
    const head = this.byte();
    const type = head & 0xf;
    const isBoolean = type === TYPES.true || type === TYPES.false;
    const items = [];
    for (let left = head >> 4 === LONG_LIST ? this.varint() : head >> 4; left > 0; left--) {
      items.push(isBoolean ? this.byte() === TYPES.true : this.value(type, depth + 1));
    }
    return items;
  }

  private byte(): number {
    expectValid(this.offset < this.bytes.length, 'malformed data');
    return this.bytes[this.offset++];
  }

  private take(length: number): Uint8Array {
    const { bytes, offset } = this;
    this.offset += length;
    expectValid(this.offset <= bytes.length, 'malformed data');
    return new Uint8Array(bytes.buffer, bytes.byteOffset + offset, length);
  }

  /** Rounded, if it has over 53 bits. */
  private varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
      expectValid(scale < 2 ** 63, 'malformed data');
    }
  }

  private integer(): number {
    const zigzag = this.varint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private long(): bigint {
    const start = this.offset;
    const zigzag = this.varint();
    if (this.offset - start <= SAFE_VARINT_BYTES) {
      return BigInt(zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2);
    }
    const parts = this.bytes.subarray(start, this.offset);
    const exact = parts.reduceRight((high, byte) => (high << 7n) | BigInt(byte & 0x7f), 0n);
    return (exact >> 1n) ^ -(exact & 1n);
  }
}
