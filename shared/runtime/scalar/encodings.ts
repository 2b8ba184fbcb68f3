// Code points, digests, and bytes as text.

import { isUtf8 } from 'node:buffer';
import { hash, randomFillSync } from 'node:crypto';
import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { UUID_BYTES } from '../../types/binary-text.ts';
import type { TextBuffer } from './text-buffer.ts';
import { skipForward } from './utf8.ts';

const MAX_CODE_POINT = 0x10ffff;
const SHA2_BITS = [224, 256, 384, 512];
const HEX_DIGITS = Buffer.from('0123456789abcdef');
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

export function firstCodePoint(text: Uint8Array, start: number, end: number): number {
  const size = skipForward(text, start, end, 1) - start;
  if (size <= 1) return size === 0 ? 0 : text[start];
  let point = text[start] & (0x7f >> size);
  for (let at = start + 1; at < start + size; at++) point = (point << 6) | (text[at] & 0x3f);
  return point;
}

export function appendCodePoint(out: TextBuffer, point: number): void {
  if (point < 0 || point > MAX_CODE_POINT || (point >= 0xd800 && point <= 0xdfff)) {
    throw new ShoalError('invalidParameterValue', `${point} is not the code of a character`);
  }
  out.appendString(String.fromCodePoint(point));
}

export function appendHexInteger(out: TextBuffer, low: number, high: number): void {
  const bits = high === 0 ? 32 - Math.clz32(low | 1) : 64 - Math.clz32(high);
  for (let shift = (bits - 1) & ~3; shift >= 0; shift -= 4) {
    out.appendByte(HEX_DIGITS[((shift < 32 ? low : high) >>> shift) & 15]);
  }
}

export function digestOf(algorithm: string, bytes: Uint8Array): Uint8Array {
  return new Uint8Array(hash(algorithm, bytes, 'buffer'));
}

export function appendDigest(out: TextBuffer, algorithm: string, bytes: Uint8Array): void {
  out.appendString(hash(algorithm, bytes));
}

export function sha2Algorithm(bits: number): string {
  if (bits === 0 || SHA2_BITS.includes(bits)) return `sha${bits || 256}`;
  throw new ShoalError(
    'invalidParameterValue',
    `sha2 gives 224, 256, 384 or 512 bits, not ${bits}`,
  );
}

export function appendRandomUuid(out: TextBuffer): void {
  out.reserve(UUID_BYTES);
  const uuid = randomFillSync(out.bytes.subarray(out.length, out.length + UUID_BYTES));
  // The version, 4, and the variant.
  uuid[6] = (uuid[6] & 0x0f) | 0x40;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  out.length += UUID_BYTES;
}

function failFormat(format: string): never {
  throw new ShoalError('invalidParameterValue', `unrecognized encoding: ${quoted(format)}`, {
    hint: 'Use hex, base64 or escape.',
  });
}

export function encodeBytes(bytes: Uint8Array, format: string): string {
  switch (format.toLowerCase()) {
    case 'hex':
      return bytesOf(bytes).toString('hex');
    case 'base64':
      // A line is 57 bytes, and only a full one is ended.
      return bytesOf(bytes)
        .toString('base64')
        .replace(/[^=]{76}/g, '$&\n');
    case 'escape':
      return bytesOf(bytes)
        .toString('latin1')
        .replace(/[\\\0\x80-\xff]/g, (char) =>
          char === '\\' ? '\\\\' : `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`,
        );
    default:
      return failFormat(format);
  }
}

function tryDecoding(text: string, format: string): Buffer | false {
  const digits = text.replace(/[ \t\r\n]/g, '');
  switch (format.toLowerCase()) {
    case 'hex':
      return digits.length % 2 === 0 && !/[^\da-f]/i.test(digits) && Buffer.from(digits, 'hex');
    case 'base64':
      return digits.length % 4 === 0 && BASE64.test(digits) && Buffer.from(digits, 'base64');
    case 'escape': {
      const escapes = /\\(\\|[0-3][0-7]{2})/g;
      const chars = Buffer.from(text).toString('latin1');
      const unescaped = chars.replace(escapes, (_, code) =>
        code === '\\' ? code : String.fromCharCode(Number.parseInt(code, 8)),
      );
      return !chars.replace(escapes, '').includes('\\') && Buffer.from(unescaped, 'latin1');
    }
    default:
      return failFormat(format);
  }
}

export function decodeBytes(text: string, format: string): Uint8Array {
  const bytes = tryDecoding(text, format);
  if (bytes) return new Uint8Array(bytes);
  throw new ShoalError('invalidParameterValue', `invalid ${format} data: ${quoted(text)}`);
}

export function checkUtf8(bytes: Uint8Array): void {
  if (isUtf8(bytes)) return;
  throw new ShoalError('characterNotInRepertoire', 'invalid byte sequence for encoding UTF8');
}
