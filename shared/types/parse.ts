import { invalidText, quoted } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { parseBlob, parseUuid } from './binary-text.ts';
import { compareDatums } from './compare.ts';
import type { Datum } from './datum.ts';
import { itemType, packNested } from './nested-datums.ts';
import { splitItems } from './nested-text.ts';
import {
  parseDate,
  parseTime,
  parseTimestamp,
  parseTimestampNs,
  parseTimestampTz,
} from './parse-datetime.ts';
import { parseInterval } from './parse-interval.ts';
import { parseDecimal, parseDouble, parseInteger, parseReal } from './parse-number.ts';
import type { NestedType, SqlType } from './sql-type.ts';

/** Reads a value as PostgreSQL does. Space around it is ignored, unless it is text. */
export function parseDatum(text: string, type: SqlType): Exclude<Datum, null> {
  switch (type.kind) {
    case 'varchar':
      return text;
    case 'boolean':
      return parseBoolean(text) ? 1n : 0n;
    case 'smallint':
    case 'integer':
    case 'bigint':
      return parseInteger(text, type);
    case 'decimal':
      return parseDecimal(text, type);
    case 'real':
      return parseReal(text);
    case 'double':
      return parseDouble(text);
    case 'date':
      return BigInt(parseDate(text));
    case 'timestamp':
      return parseTimestamp(text);
    case 'interval':
      return parseInterval(text);
    case 'time':
      return BigInt(parseTime(text));
    case 'timestamptz':
      return parseTimestampTz(text);
    case 'timestamp_ns':
      return parseTimestampNs(text);
    case 'blob':
      return parseBlob(text);
    case 'uuid':
      return parseUuid(text);
    case 'list':
    case 'struct':
    case 'map':
      return parseNested(text, type);
  }
}

function parseNested(text: string, type: NestedType): Uint8Array {
  const items = splitItems(text, type).map((item, index) =>
    item === null ? null : parseDatum(item, itemType(type, index)),
  );
  if (type.kind === 'map' && !areMapKeys(items.filter((_, index) => index % 2 === 0))) {
    const message = `the keys of a map must differ and not be NULL: ${quoted(text)}`;
    throw new ShoalError('invalidTextRepresentation', message);
  }
  return packNested(items, type);
}

function areMapKeys(keys: readonly Datum[]): boolean {
  if (keys.includes(null)) return false;
  const sorted = keys.toSorted(compareDatums);
  return sorted.every((key, index) => index === 0 || compareDatums(sorted[index - 1], key) !== 0);
}

/** Any prefix of a word will do, if it is a prefix of only one. */
export function readBoolean(text: string): boolean | undefined {
  const typed = text.trim().toLowerCase();
  const begins = (word: string) => word.startsWith(typed);
  const isTrue = ['true', 'yes', 'on', '1'].some(begins);
  return isTrue === ['false', 'no', 'off', '0'].some(begins) ? undefined : isTrue;
}

export function parseBoolean(text: string): boolean {
  const value = readBoolean(text);
  if (value === undefined) throw invalidText(text, 'BOOLEAN');
  return value;
}
