import type { Datum } from './datum.ts';
import { formatDatum } from './format.ts';
import { itemType, packNested, unpackNested } from './nested-datums.ts';
import { parseDatum } from './parse.ts';
import { isNested, type NestedType, type SqlType } from './sql-type.ts';
import { fieldIndex } from './widen.ts';

/**
 * Casts between two lists, structs or maps, item by item. Fields go by name, and are NULL where
 * `from` has none. Each flat item is widened, or cast to or from text, or between integers.
 */
export function castNested(value: Uint8Array, from: NestedType, to: NestedType): Uint8Array {
  const items = unpackNested(value, from);
  const sources =
    from.kind === 'struct' && to.kind === 'struct'
      ? to.fields.map(({ name }) => fieldIndex(from, name))
      : items.map((_, index) => index);
  const cast = sources.map((source, index) =>
    source < 0 ? null : castItem(items[source], itemType(from, source), itemType(to, index)),
  );
  return packNested(cast, to);
}

function castItem(value: Datum, from: SqlType, to: SqlType): Datum {
  if (value === null) return null;
  if (value instanceof Uint8Array && isNested(from) && isNested(to)) {
    return castNested(value, from, to);
  }
  // Text carries every other value exactly, but gives a REAL only the digits that name it.
  if (typeof value === 'number' && to.kind === 'double') return value;
  return from.kind === to.kind && to.kind !== 'decimal'
    ? value
    : parseDatum(formatDatum(value, from), to);
}
