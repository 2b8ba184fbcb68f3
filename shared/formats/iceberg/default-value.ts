import { ShoalError } from '../../errors/shoal-error.ts';
import type { Datum } from '../../types/datum.ts';
import { parseDatum } from '../../types/parse.ts';
import { isNested, type SqlType } from '../../types/sql-type.ts';
import type { Part } from './document.ts';

/** One value in Iceberg's JSON form, for a field that lies `depth` deep in its column. */
export function parseDefault(json: Part, type: SqlType, depth: number): Datum {
  if (depth > 0 || isNested(type)) {
    throw new ShoalError('featureNotSupported', 'a default in a nested column is not supported');
  }
  if (type.kind === 'blob') return new Uint8Array(Buffer.from(json.text(), 'hex'));
  return parseDatum(String(json.value), type);
}
