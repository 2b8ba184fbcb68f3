// The `name=value` folders that partition files, as Hive, Spark and DuckDB spell them.

import type { Datum } from '../types/datum.ts';
import { formatDatum } from '../types/format.ts';
import type { SqlType } from '../types/sql-type.ts';

export const NULL_MARKER = '__HIVE_DEFAULT_PARTITION__';
/** Some writers spell NULL so. Among text it is text. */
export const NULL_WORD = 'NULL';

function percentEncoded(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
}

/** What is left means nothing to a file system, a URL or a glob. */
function encoded(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, percentEncoded);
}

function folderText(value: Datum, type: SqlType): string {
  if (value === null) return NULL_MARKER;
  const text = encoded(formatDatum(value, type));
  // Readers look for NULL before they decode.
  return text === NULL_MARKER || text === NULL_WORD ? text.replace(/./, percentEncoded) : text;
}

/** One folder's name, without slashes. Distinct values have distinct names. */
export function hiveSegment(name: string, value: Datum, type: SqlType): string {
  // Globs pass over a name that starts with a dot.
  return `${encoded(name).replace(/^\./, percentEncoded)}=${folderText(value, type)}`;
}
