// Text that is to be part of SQL, and `format`, which builds such text.

import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { TextBuffer } from './text-buffer.ts';

/** The words that PostgreSQL does not take as a name everywhere. */
const KEYWORDS = new Set(
  `
  all analyse analyze and any array as asc asymmetric authorization between bigint binary bit
  boolean both case cast char character check coalesce collate collation column concurrently
  constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user dec decimal default deferrable desc distinct do else end except
  exists extract false fetch float for foreign freeze from full grant greatest group grouping
  having ilike in initially inner inout int integer intersect interval into is isnull join
  lateral leading least left like limit localtime localtimestamp national natural nchar none
  normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay
  placing position precision primary real references returning right row select session_user
  setof similar smallint some substring symmetric table tablesample then time timestamp to
  trailing treat trim true union unique user using values varchar variadic verbose when where
  window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi
  xmlroot xmlserialize xmltable
`.split(/\s+/),
);

/** `%[position$][-][width]type`. Without a type, it is an error. */
const SPECIFIER = /%%|%(?:(\d+)\$)?(-*)(\d+|\*(?:\d+\$)?)?([sIL]?)|[^%]+/g;
const SPACE = 0x20;

export function quoteIdentifier(name: string): string {
  const isPlain = /^[a-z_][a-z\d_]*$/.test(name) && !KEYWORDS.has(name);
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

export function quoteLiteral(text: string): string {
  return `${text.includes('\\') ? 'E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;
}

function formatValue(value: string | null, type: string): string {
  if (type === 's') return value ?? '';
  if (type === 'L') return value === null ? 'NULL' : quoteLiteral(value);
  if (value !== null) return quoteIdentifier(value);
  throw new ShoalError('nullValueNotAllowed', 'NULL cannot be formatted as an SQL identifier');
}

function appendSpaces(out: TextBuffer, count: number): void {
  out.reserve(count);
  for (let left = count; left > 0; left--) out.appendByte(SPACE);
}

export function appendFormatted(
  out: TextBuffer,
  template: string,
  values: readonly (string | null)[],
): void {
  const fail = (problem: string) =>
    new ShoalError('invalidParameterValue', `${problem} in the format ${quoted(template)}`);
  let last = 0;
  const take = (position: string | undefined) => {
    last = position ? Number.parseInt(position, 10) : last + 1;
    if (last < 1 || last > values.length) throw fail(`there is no argument ${last}`);
    return values[last - 1];
  };
  for (const [piece, position, minus, size = '0', type] of template.matchAll(SPECIFIER)) {
    if (type === undefined) {
      out.appendString(piece === '%%' ? '%' : piece);
      continue;
    }
    if (type === '') throw fail('% must be followed by s, I, L or %');
    const width = Number(size.startsWith('*') ? take(size.slice(1)) : size);
    if (!Number.isInteger(width)) throw fail('a width is not an integer');
    const text = formatValue(take(position), type);
    const missing = width === 0 ? 0 : Math.abs(width) - [...text].length;
    const padsRight = minus !== '' || width < 0;
    if (!padsRight) appendSpaces(out, missing);
    out.appendString(text);
    if (padsRight) appendSpaces(out, missing);
  }
}
