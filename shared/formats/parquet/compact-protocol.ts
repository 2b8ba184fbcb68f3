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

// These make no objects, and give the offset after what they pass over. Past the end, a byte is
// undefined and ends each loop.

function skipVarint(bytes: Uint8Array, start: number): number {
  let at = start;
  while (bytes[at] >= 0x80) at++;
  return at + 1;
}

/** A size, which the bytes must be able to fill. */
function sizeAt(bytes: Uint8Array, start: number): number {
  let size = 0;
  for (let at = skipVarint(bytes, start) - 1; at >= start; at--)
    size = size * 128 + (bytes[at] & 0x7f);
  expectValid(size <= bytes.length - start, 'malformed data');
  return size;
}

function skipValue(bytes: Uint8Array, at: number, type: number, depth: number): number {
  if (type >= TYPES.i16 && type <= TYPES.i64) return skipVarint(bytes, at);
  if (type === TYPES.binary) return skipVarint(bytes, at) + sizeAt(bytes, at);
  if (type === TYPES.double) return at + 8;
  if (type >= TYPES.true && type <= TYPES.byte) return at + 1;
  expectValid(depth < MAX_DEPTH, 'malformed data');
  if (type === TYPES.struct) return skipFields(bytes, at, depth);
  expectValid(type === TYPES.list, 'malformed data');
  const head = bytes[at];
  const isLong = head >> 4 === LONG_LIST;
  let next = isLong ? skipVarint(bytes, at + 1) : at + 1;
  for (let left = isLong ? sizeAt(bytes, at + 1) : head >> 4; left > 0; left--) {
    next = skipValue(bytes, next, head & 0xf, depth + 1);
  }
  return next;
}

function skipFields(bytes: Uint8Array, start: number, depth: number): number {
  let at = start;
  for (let head = bytes[at++]; head > TYPES.stop; head = bytes[at++]) {
    const type = head & 0xf;
    if (head >> 4 === 0) at = skipVarint(bytes, at);
    // A field's type holds a boolean's value.
    if (type !== TYPES.true && type !== TYPES.false) at = skipValue(bytes, at, type, depth + 1);
  }
  expectValid(at <= bytes.length, 'malformed data');
  return at;
}

/** By field numbers, the way to structures that are passed over. Their offsets stand for them. */
type Deferred = true | { readonly [field: number]: Deferred };

export class CompactReader {
  constructor(
    private readonly bytes: Uint8Array,
    public offset = 0,
  ) {}

  /** Field 1 becomes `field_1`. An i64 is a bigint, and a binary is a view of the input. */
  struct(depth = 0, deferred?: Deferred): object {
    const fields: Record<string, unknown> = {};
    for (let id = 0, head = this.byte(); head !== TYPES.stop; head = this.byte()) {
      id = head >> 4 ? id + (head >> 4) : this.integer();
      const value = this.value(
        head & 0xf,
        depth + 1,
        deferred === true ? undefined : deferred?.[id],
      );
      if (id >= 0 && id < FIELD_NAMES.length) fields[FIELD_NAMES[id]] = value;
    }
    return fields;
  }

  private value(type: number, depth: number, deferred?: Deferred): unknown {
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
        return this.list(depth, deferred);
      default:
        expectValid(type === TYPES.struct, 'malformed data');
        return deferred === true ? this.defer(depth) : this.struct(depth, deferred);
    }
  }

  private defer(depth: number): number {
    const start = this.offset;
    this.offset = skipFields(this.bytes, start, depth);
    return start;
  }

  private list(depth: number, deferred?: Deferred): unknown[] {
    const head = this.byte();
    const type = head & 0xf;
    const isBoolean = type === TYPES.true || type === TYPES.false;
    const items = [];
    for (let left = head >> 4 === LONG_LIST ? this.varint() : head >> 4; left > 0; left--) {
      items.push(isBoolean ? this.byte() === TYPES.true : this.value(type, depth + 1, deferred));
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
