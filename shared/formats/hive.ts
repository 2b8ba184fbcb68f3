// The `name=value` folders that partition files, as Hive, Spark and DuckDB spell them.

import type { Datum } from '../types/datum.ts';
import { formatDatum } from '../types/format.ts';
import type { SqlType } from '../types/sql-type.ts';
import { encodeComponent, percentEncoded } from './percent-encoding.ts';

export const NULL_MARKER = '__HIVE_DEFAULT_PARTITION__';
/** Some writers spell NULL so. Among text it is text. */
export const NULL_WORD = 'NULL';

function folderText(value: Datum, type: SqlType): string {
  if (value === null) return NULL_MARKER;
  const text = encodeComponent(formatDatum(value, type));
  // Readers look for NULL before they decode.
  return text === NULL_MARKER || text === NULL_WORD ? text.replace(/./, percentEncoded) : text;
}

/** One folder's name, without slashes. Distinct values have distinct names. */
export function hiveSegment(name: string, value: Datum, type: SqlType): string {
  // Globs pass over a name that starts with a dot.
  return `${encodeComponent(name).replace(/^\./, percentEncoded)}=${folderText(value, type)}`;
}
