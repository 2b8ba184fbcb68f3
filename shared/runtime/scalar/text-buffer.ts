import { ShoalError } from '../../errors/shoal-error.ts';
import { encodeText } from './utf8.ts';

const MAX_TEXT_MIB = 64;
const MAX_TEXT_BYTES = MAX_TEXT_MIB << 20;
/** Below this, a loop is faster than making a view to copy from. */
const BULK_COPY_BYTES = 128;

/** Where one call site builds its text: from 0 to `length`, until the site runs again. */
export class TextBuffer {
  bytes = new Uint8Array(64);
  length = 0;

  /** Makes room for `count` more bytes. `bytes` may be another array afterwards. */
  reserve(count: number): void {
    const needed = this.length + count;
    if (needed <= this.bytes.length) return;
    if (needed > MAX_TEXT_BYTES) {
      const message = `a function's result would exceed the limit of ${MAX_TEXT_MIB} MiB of text`;
      throw new ShoalError('programLimitExceeded', message);
    }
    const larger = new Uint8Array(Math.min(needed * 2, MAX_TEXT_BYTES));
    larger.set(this.bytes);
    this.bytes = larger;
  }

  append(source: Uint8Array, start: number, end: number): void {
    this.reserve(end - start);
    const { bytes, length } = this;
    if (end - start >= BULK_COPY_BYTES) bytes.set(source.subarray(start, end), length);
    else for (let at = start, to = length; at < end; at++, to++) bytes[to] = source[at];
    this.length = length + end - start;
  }

  appendByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  appendString(text: string): void {
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 0x7f) {
        const rest = encodeText(text.slice(at));
        this.append(rest, 0, rest.length);
        return;
      }
      this.appendByte(unit);
    }
  }
}
