import { intervalDays, intervalRest } from './interval.ts';
import { BYTES, END, ESCAPE, FLOAT, NULL, OPEN, ZERO } from './nested-tags.ts';

const LIMB = 2 ** 32;
const DOUBLE = new DataView(new ArrayBuffer(8));

/**
 * Writes nested values end to end into `bytes`, up to `length`, and allocates only to grow.
 * A list is `open()`, its elements and `close()`; a struct has all its fields there, in its type's
 * order; a map has key, value, key, value. A NULL row needs no bytes: its vector's validity says so.
 */
export class NestedWriter {
  bytes = new Uint8Array(256);
  /** May be set back, to drop what was written or to start again. */
  length = 0;

  open(): void {
    this.#writeTag(OPEN);
  }

  close(): void {
    this.#writeTag(END);
  }

  writeNull(): void {
    this.#writeTag(NULL);
  }

  /** A value of any exact type, as a safe integer. Every way to write it gives the same bytes. */
  writeInteger(value: number): void {
    const size = Math.abs(value);
    this.#writeMagnitude(value < 0, size >>> 0, Math.floor(size / LIMB));
  }

  /** The same, from the two's-complement limbs of an `int64`. */
  writeInt64(low: number, high: number): void {
    if (high >= 0) this.#writeMagnitude(false, low >>> 0, high);
    else this.#writeMagnitude(true, -low >>> 0, ~high + (low === 0 ? 1 : 0));
  }

  /** The same, up to 128 bits. */
  writeBigInt(value: bigint): void {
    const negative = value < 0n;
    let size = negative ? -value : value;
    let count = 0;
    while (size >> BigInt(8 * count) > 0n) count++;
    const at = this.#reserve(count + 1);
    this.bytes[at] = negative ? ZERO - count : ZERO + count;
    for (let k = count; k > 0; k--, size >>= 8n) {
      this.bytes[at + k] = Number(size & 0xffn) ^ (negative ? 0xff : 0);
    }
  }

  /** REAL or DOUBLE. Equal values need equal bytes, so -0 becomes 0 and there is one NaN. */
  writeFloat(value: number): void {
    if (Number.isNaN(value)) DOUBLE.setBigUint64(0, 0x7ff8_0000_0000_0000n);
    else DOUBLE.setFloat64(0, value + 0);
    const at = this.#reserve(9);
    const { bytes } = this;
    const flip = value < 0 ? 0xff : 0;
    bytes[at] = FLOAT;
    for (let k = 0; k < 8; k++) bytes[at + 1 + k] = DOUBLE.getUint8(k) ^ flip;
    if (flip === 0) bytes[at + 1] |= 0x80;
  }

  /** VARCHAR (valid UTF-8), BLOB or UUID. */
  writeBytes(source: Uint8Array, start: number, end: number): void {
    let at = this.#reserve(2 * (end - start) + 2);
    const { bytes } = this;
    bytes[at++] = BYTES;
    for (let from = start; from < end; from++) {
      const byte = source[from];
      if (byte <= ESCAPE) bytes[at++] = ESCAPE;
      bytes[at++] = byte <= ESCAPE ? byte + 1 : byte;
    }
    bytes[at++] = END;
    this.length = at;
  }

  writeInterval(months: number, days: number, micros: number): void {
    this.open();
    this.writeInteger(intervalDays(months, days, micros));
    this.writeInteger(intervalRest(micros));
    this.writeInteger(months);
    this.writeInteger(days);
    this.writeInteger(micros);
    this.close();
  }

  /** Items that a writer has already encoded. */
  writeEncoded(source: Uint8Array, start: number, end: number): void {
    let at = this.#reserve(end - start);
    const { bytes } = this;
    for (let from = start; from < end; from++) bytes[at++] = source[from];
  }

  #writeTag(tag: number): void {
    const at = this.#reserve(1);
    this.bytes[at] = tag;
  }

  #writeMagnitude(negative: boolean, low: number, high: number): void {
    const bits = high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
    const count = (bits + 7) >> 3;
    let at = this.#reserve(count + 1);
    const { bytes } = this;
    const flip = negative ? 0xff : 0;
    bytes[at++] = negative ? ZERO - count : ZERO + count;
    for (let k = count - 1; k >= 0; k--)
      bytes[at++] = ((k < 4 ? low : high) >> (8 * (k & 3))) ^ flip;
  }

  /** Adds `count` bytes to the length, and says where they begin. */
  #reserve(count: number): number {
    const at = this.length;
    if (at + count > this.bytes.length) {
      const larger = new Uint8Array(Math.max(at + count, 2 * this.bytes.length));
      larger.set(this.bytes.subarray(0, at));
      this.bytes = larger;
    }
    this.length = at + count;
    return at;
  }
}
