import { isUtf8 } from 'node:buffer';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { viewOf } from '../data-view.ts';
import { LF, startsWith } from './ascii.ts';
import { malformed } from './fault.ts';

/** The room that a passage needs behind its last byte. */
export const PADDING = 8;

const BYTE_ORDER_MARK = Uint8Array.of(0xef, 0xbb, 0xbf);

/** Some bytes of a file. A line feed and zeros follow them, so that loops need not test for the end. */
export class Passage {
  readonly view: DataView;
  /** The same bytes, for native searches. */
  readonly buffer: Buffer;

  constructor(
    readonly bytes: Uint8Array,
    readonly length: number,
    /** Whether the file ends here. */
    readonly isLast: boolean,
  ) {
    bytes.fill(0, length, length + PADDING);
    bytes[length] = LF;
    this.view = viewOf(bytes);
    this.buffer = bytesOf(bytes).subarray(0, length);
  }

  static of(pieces: readonly Uint8Array[], isLast: boolean): Passage {
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const { buffer, byteOffset } = Buffer.concat([...pieces, new Uint8Array(PADDING)]);
    return new Passage(new Uint8Array(buffer, byteOffset, length + PADDING), length, isLast);
  }

  /** Where the text begins, if this is the start of a file. */
  afterByteOrderMark(): number {
    return startsWith(this.bytes, 0, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  }

  text(start: number, end: number): string {
    return this.buffer.toString('utf8', start, end);
  }

  /** From `start` on. Unless the file ends here, the last character may be cut short. */
  isUtf8(start: number): boolean {
    let end = this.length;
    if (!this.isLast && end > start) {
      do end--;
      while (end > start && (this.bytes[end] & 0xc0) === 0x80);
    }
    return isUtf8(this.bytes.subarray(start, end));
  }

  /** Replaces each byte that is no part of a character. */
  repairUtf8(start: number, replacement: number): void {
    const { bytes, length } = this;
    for (let at = start; at < length; at++) {
      if (bytes[at] < 0x80) continue;
      const size = Math.clz32(~bytes[at] << 24);
      if (isUtf8(bytes.subarray(at, at + Math.min(size, 4)))) at += size - 1;
      else bytes[at] = replacement;
    }
  }

  checkUtf8(start: number): void {
    if (this.isUtf8(start)) return;
    const end = this.length;
    const repaired = Buffer.from(this.text(start, end));
    let at = start;
    while (at < end - 1 && this.bytes[at] === repaired[at - start]) at++;
    throw malformed(
      at,
      'the text is not UTF-8',
      "Name its encoding, as in encoding = 'windows-1252' or 'utf-16', or its compression.",
    );
  }
}
