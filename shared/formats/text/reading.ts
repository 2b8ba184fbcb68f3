import { invalidText } from '../../errors/data-errors.ts';
import type { Datum } from '../../types/datum.ts';
import { formatDatum } from '../../types/format.ts';
import { parseDatum } from '../../types/parse.ts';
import { parseDecimal } from '../../types/parse-number.ts';
import { parsePostgres } from '../../types/postgres-text.ts';
import {
  decimal,
  isFloat,
  isMoment,
  isNumeric,
  type SqlType,
  TIMESTAMP,
  typeName,
} from '../../types/sql-type.ts';
import { zoneNamed } from '../../types/time-zone.ts';
import { toIsoMoment } from './date-format.ts';

/** What a load asks of a column's values. */
export interface ColumnRules {
  readonly required: boolean;
  /** Whether a value that is not of the type is NULL, rather than bad. */
  readonly nullsMisfits?: boolean;
  /** In characters. This and the rest are for VARCHAR. */
  readonly length?: number;
  readonly truncates?: boolean;
  /** Whether trailing spaces are dropped. */
  readonly trims?: boolean;
  readonly nullIf?: 'empty' | 'blank';
}

/** How the text of a field becomes a value. */
export interface Reading {
  readonly type: SqlType;
  /** Nobody asked for this type, so it takes only what it can hold without loss. */
  readonly inferred: boolean;
  readonly decimalMark?: string;
  readonly thousands?: string;
  readonly dateFormat?: string;
  /** Formats that are tried before `dateFormat`, or before the spellings of a cast. */
  readonly otherDateFormats?: readonly string[];
  /** A timestamp is a count since 1970, of units that hold 10 to this power of microseconds. */
  readonly epochScale?: number;
  readonly rules?: ColumnRules;
  /** Values are spelt as by a PostgreSQL client, whose session is in this time zone. */
  readonly postgresZone?: string;
  /** In JSON: the value is kept as JSON text. */
  readonly raw?: boolean;
  /** In JSON: those of a list's element, a struct's fields, or a map's value. */
  readonly parts?: readonly Reading[];
}

/** Any count of microseconds that has this many digits is a timestamp. */
const EPOCH_DIGITS = 18;
const WHOLE = /^-?(?:0|[1-9]\d*)$/;
const FRACTIONAL = /^[+-]?(?:(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity|nan)$/i;
const DAY = String.raw`(?:\d{4}([-/.])\d\d?\1\d\d?|[a-z]{3,9}[- ]\d\d?(?:-|,? )\d{4}|\d\d?[- ][a-z]{3,9}[- ]\d{4})`;
const clock = (places: number) =>
  String.raw`\d\d?:\d\d(?::[0-5]\d(?:\.\d{1,${places}}0*)?)?(?: ?[ap]m)?`;
const ZONE = String.raw`(?: ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?))`;
const whole = (pattern: string) => new RegExp(`^${pattern}$`, 'i');

/** What an inferred type takes. A cast takes more: it drops leading zeros, times and zones. */
const LOSSLESS: Partial<Record<SqlType['kind'], RegExp>> = {
  boolean: /^(?:true|false|yes|no|t|f)$/i,
  bigint: WHOLE,
  decimal: WHOLE,
  double: FRACTIONAL,
  date: whole(DAY),
  time: whole(String.raw`(?=\d\d?:\d\d:|.*m$|\d\d:)${clock(6)}`),
  timestamp: whole(`${DAY}(?:[t ]${clock(6)})?`),
  timestamp_ns: whole(`${DAY}(?:[t ]${clock(9)})?`),
  timestamptz: whole(`${DAY}(?:[t ]${clock(6)}${ZONE}?)?`),
};

/** A number with a point and no groups. Undefined if its marks are not where they belong. */
function toPlainNumeral(text: string, { decimalMark = '.', thousands }: Reading) {
  const [head, ...fraction] = text.replace(/^\u2212/, '-').split(decimalMark);
  const [first, ...groups] = thousands ? head.split(thousands) : [head];
  const isGrouped = /^[+-]?[1-9]\d{0,2}$/.test(first) && groups.every((g) => /^\d{3}$/.test(g));
  const parts = [first + groups.join(''), ...fraction];
  if ((groups.length > 0 && !isGrouped) || parts.some((part) => part.includes('.')))
    return undefined;
  return parts.join('.');
}

function toPlain(text: string, reading: Reading): string | undefined {
  const { type, dateFormat, otherDateFormats = [], epochScale } = reading;
  if (isNumeric(type)) return toPlainNumeral(text, reading);
  if (!isMoment(type)) return text;
  if (epochScale !== undefined) {
    return formatDatum(parseDecimal(text, decimal(EPOCH_DIGITS, epochScale)), TIMESTAMP);
  }
  for (const format of otherDateFormats) {
    const plain = toIsoMoment(text, format);
    if (plain) return plain;
  }
  return dateFormat ? toIsoMoment(text, dateFormat) : text;
}

function isLossless(plain: string, type: SqlType): boolean {
  if (LOSSLESS[type.kind]?.test(plain) === false) return false;
  if (!isFloat(type) || !/^[+-]?\d+$/.test(plain)) return true;
  return plain === '-0' || `${Number(plain)}` === plain;
}

/** Reads any spelling, by way of strings. Throws a `ShoalError`. */
export function parseField(text: string, reading: Reading): Datum {
  const { type, inferred, postgresZone } = reading;
  const parse = (plain: string) =>
    postgresZone ? parsePostgres(plain, type, zoneNamed(postgresZone)) : parseDatum(plain, type);
  if (type.kind === 'varchar' || type.kind === 'blob') return parse(text);
  const trimmed = text.trim();
  if (trimmed === '') return null;
  const plain = toPlain(trimmed, reading);
  if (plain === undefined || (inferred && !isLossless(plain, type))) {
    throw invalidText(text, typeName(type));
  }
  return parse(plain);
}
