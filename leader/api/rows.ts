import type { RecordBatch } from 'apache-arrow';
import type { Datum } from '../../shared/types/datum.ts';
import { formatDatum } from '../../shared/types/format.ts';
import { formatInstant } from '../../shared/types/format-in-zone.ts';
import { entriesOf, itemType, unpackNested } from '../../shared/types/nested-datums.ts';
import { isNested, type NestedType, type SqlType } from '../../shared/types/sql-type.ts';
import type { TimeZone } from '../../shared/types/time-zone.ts';
import { datumReader } from '../flight/from-arrow.ts';
import type { ResultColumn } from '../session/session.ts';
import type { Row, Value } from './declarations.ts';

export function rowsOf({ data, numRows }: RecordBatch, columns: readonly ResultColumn[]): Row[] {
  const readers = columns.map(({ type }, at) => datumReader(data.children[at], type));
  // Unlike assignment, `fromEntries` takes `__proto__` for a name like any other.
  return Array.from({ length: numRows }, (_, row) =>
    Object.fromEntries(
      columns.map(({ name, type, zone }, at) => [name, plainValue(readers[at](row), type, zone)]),
    ),
  );
}

/** What JavaScript has no exact type for is given as text. */
function plainValue(datum: Datum, type: SqlType, zone?: TimeZone): Value {
  if (datum === null || typeof datum === 'string' || typeof datum === 'number') return datum;
  if (typeof datum === 'bigint') {
    if (type.kind === 'boolean') return datum !== 0n;
    if (type.kind === 'bigint') return datum;
    if (type.kind === 'smallint' || type.kind === 'integer') return Number(datum);
    if (zone) return formatInstant(datum, zone);
  } else if (datum instanceof Uint8Array) {
    // A view would keep its whole batch alive.
    if (type.kind === 'blob') return new Uint8Array(datum);
    if (isNested(type)) return nestedValue(datum, type);
  }
  return formatDatum(datum, type);
}

function nestedValue(bytes: Uint8Array, type: NestedType): Value {
  const items = unpackNested(bytes, type).map((item, at) => plainValue(item, itemType(type, at)));
  if (type.kind === 'list') return items;
  if (type.kind === 'map') return new Map(entriesOf(items));
  return Object.fromEntries(type.fields.map(({ name }, at) => [name, items[at]]));
}
