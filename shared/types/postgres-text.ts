// Values as PostgreSQL's clients write and read them, where that differs from a cast to or from text.

import { invalidText } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { bytesOf } from '../memory/copy-bytes.ts';
import type { Datum } from './datum.ts';
import { formatDatum } from './format.ts';
import { formatInstant } from './format-in-zone.ts';
import { jsonOf, parseJson } from './json-text.ts';
import { packNested, unpackNested } from './nested-datums.ts';
import { parseDatum } from './parse.ts';
import { parseTimestampTz } from './parse-datetime.ts';
import { isNested, type ListType, type SqlType } from './sql-type.ts';
import { type TimeZone, UTC } from './time-zone.ts';

type Value = NonNullable<Datum>;

const NEEDS_QUOTES = /^(?:null)?$|[{},"\\ \t-\r]/i;
const BLANK = /[ \t-\r]/;

/** PostgreSQL's arrays cannot be ragged, so all else that nests is JSON. */
export function isPostgresArray(type: SqlType): type is ListType {
  return type.kind === 'list' && !isNested(type.element);
}

export function formatPostgres(value: Value, type: SqlType, zone: TimeZone = UTC): string {
  if (type.kind === 'boolean') return value === 0n ? 'f' : 't';
  if (type.kind === 'timestamptz' && typeof value === 'bigint') return formatInstant(value, zone);
  if (!(value instanceof Uint8Array) || type.kind === 'uuid') return formatDatum(value, type);
  if (type.kind === 'blob') return formatBytea(value);
  if (type.kind !== 'list' || isNested(type.element)) return jsonOf(value, type);
  const items = unpackNested(value, type);
  return joinArray(
    items.map((item) => (item === null ? null : formatPostgres(item, type.element, zone))),
  );
}

export function parsePostgres(text: string, type: SqlType, zone: TimeZone = UTC): Value {
  if (type.kind === 'blob') return parseBytea(text);
  if (type.kind === 'timestamptz') return parseTimestampTz(text, zone);
  if (!isNested(type)) return parseDatum(text, type);
  if (type.kind !== 'list' || isNested(type.element) || !text.trimStart().startsWith('{')) {
    return parseJson(text, type) ?? parseDatum(text, type);
  }
  const parseItem = (item: string | null) =>
    item === null ? null : parsePostgres(item, type.element, zone);
  return packNested(splitArray(text).map(parseItem), type);
}

function formatBytea(bytes: Uint8Array): string {
  return `\\x${bytesOf(bytes).toString('hex')}`;
}

/** In hex, or with `\\` for a backslash and `\001` for any byte. */
export function parseBytea(text: string): Uint8Array {
  if (text.startsWith('\\x')) {
    const digits = text.slice(2).replace(/\s/g, '');
    if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits)) throw invalidText(text, 'BYTEA');
    return new Uint8Array(Buffer.from(digits, 'hex'));
  }
  const unescaped = (_: string, code?: string) => {
    if (code === undefined) throw invalidText(text, 'BYTEA');
    return code === '\\' ? code : String.fromCharCode(Number.parseInt(code, 8));
  };
  const chars = Buffer.from(text).toString('latin1');
  return new Uint8Array(Buffer.from(chars.replace(/\\(\\|[0-3][0-7]{2})?/g, unescaped), 'latin1'));
}

export function joinArray(items: readonly (string | null)[]): string {
  const written = (item: string) =>
    NEEDS_QUOTES.test(item) ? `"${item.replace(/["\\]/g, '\\$&')}"` : item;
  return `{${items.map((item) => (item === null ? 'NULL' : written(item))).join(',')}}`;
}

export function severalDimensions(): ShoalError {
  const hint = 'Send a list of lists as JSON.';
  return new ShoalError('featureNotSupported', 'an array of several dimensions is not supported', {
    hint,
  });
}

/** The items of an array of one dimension. */
export function splitArray(text: string): (string | null)[] {
  const whole = text.trim();
  const malformed = () => invalidText(text, 'ARRAY');
  if (whole[0] !== '{' || whole.at(-1) !== '}') throw malformed();
  if (/^\{\s*\}$/.test(whole)) return [];
  if (/^\{\s*\{/.test(whole)) throw severalDimensions();
  const items: (string | null)[] = [];
  // Blanks around an item do not count, unless they are quoted: `kept` is its length without them.
  let [item, kept, isQuoted, isPlain] = ['', 0, false, true];
  for (let at = 1; at < whole.length; at++) {
    const char = whole[at];
    if (char === '"') [isQuoted, isPlain] = [!isQuoted, false];
    else if (char === '\\' || isQuoted) {
      item += char === '\\' ? whole[++at] : char;
      [kept, isPlain] = [item.length, false];
    } else if (char === ',' || at === whole.length - 1) {
      if (isPlain && kept === 0) throw malformed();
      item = item.slice(0, kept);
      items.push(isPlain && /^null$/i.test(item) ? null : item);
      if (char === '}') return items;
      [item, kept, isPlain] = ['', 0, true];
    } else if (char === '{' || char === '}') throw malformed();
    else if (!BLANK.test(char)) {
      item += char;
      kept = item.length;
    } else if (kept > 0) item += char;
  }
  throw malformed();
}
