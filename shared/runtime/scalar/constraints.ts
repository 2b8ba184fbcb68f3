// What a table's columns refuse. `column` is the UTF-8 of words that name the column and its table.

import { ShoalError } from '../../errors/shoal-error.ts';
import { countCharacters, decodeText, skipForward } from './utf8.ts';

const SPACE = 0x20;

export function failNull(column: Uint8Array, from: number, to: number): never {
  const message = `null value in ${decodeText(column, from, to)} violates its NOT NULL constraint`;
  throw new ShoalError('notNullViolation', message);
}

export function endBeforeSpaces(bytes: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start && bytes[at - 1] === SPACE) at--;
  return at;
}

/** Where the text ends once it is cut to `limit` characters, which may lose nothing but spaces. */
export function endWithin(
  bytes: Uint8Array,
  start: number,
  end: number,
  limit: number,
  column: Uint8Array,
  from: number,
  to: number,
): number {
  const cut = skipForward(bytes, start, end, limit);
  if (endBeforeSpaces(bytes, cut, end) === cut) return cut;
  const sizes = `it has ${countCharacters(bytes, start, end)} characters, and the limit is ${limit}`;
  const message = `value too long for ${decodeText(column, from, to)}: ${sizes}`;
  throw new ShoalError('stringDataRightTruncation', message);
}
