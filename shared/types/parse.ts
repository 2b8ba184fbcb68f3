import { invalidText } from '../errors/data-errors.ts';
import type { Datum } from './datum.ts';
import { parseDate, parseTimestamp } from './parse-datetime.ts';
import { parseInterval } from './parse-interval.ts';
import { parseDecimal, parseDouble, parseInteger, parseReal } from './parse-number.ts';
import type { SqlType } from './sql-type.ts';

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
  }
}

/** Any prefix of a word will do, if it is a prefix of only one. */
export function parseBoolean(text: string): boolean {
  const typed = text.trim().toLowerCase();
  const begins = (word: string) => word.startsWith(typed);
  const isTrue = ['true', 'yes', 'on', '1'].some(begins);
  if (isTrue === ['false', 'no', 'off', '0'].some(begins)) throw invalidText(text, 'BOOLEAN');
  return isTrue;
}
