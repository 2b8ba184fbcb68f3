// The text of BLOB and UUID values.

import { invalidText, quoted } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { bytesOf } from '../memory/copy-bytes.ts';

export const UUID_BYTES = 16;

/** Printable ASCII stands for itself, but for quotes and the backslash. Other bytes are `\xAA`. */
export function formatBlob(bytes: Uint8Array): string {
  const escaped = (char: string) =>
    `\\x${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return bytesOf(bytes)
    .toString('latin1')
    .replace(/[^ -~]|["'\\]/g, escaped);
}

export function parseBlob(text: string): Uint8Array {
  if (/\P{ASCII}|\\(?!x[\da-fA-F]{2})/u.test(text)) {
    const message = `invalid input syntax for type BLOB: ${quoted(text)}`;
    throw new ShoalError('invalidTextRepresentation', message, {
      hint: 'Write a backslash, and each byte outside ASCII, like \\xAA.',
    });
  }
  const chars = text.replace(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return new Uint8Array(Buffer.from(chars, 'latin1'));
}

export function formatUuid(bytes: Uint8Array): string {
  return bytesOf(bytes)
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Hyphens may be anywhere, and braces around it. */
export function parseUuid(text: string): Uint8Array {
  const digits = text
    .trim()
    .replace(/^\{(.*)\}$/, '$1')
    .replaceAll('-', '');
  if (!/^[\da-f]{32}$/i.test(digits)) throw invalidText(text, 'UUID');
  return new Uint8Array(Buffer.from(digits, 'hex'));
}
