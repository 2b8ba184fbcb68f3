// Values as JSON.

import { invalidText } from '../errors/data-errors.ts';
import type { Datum } from './datum.ts';
import { formatDatum } from './format.ts';
import { entriesOf, itemType, unpackNested } from './nested-datums.ts';
import { cut, joinItems } from './nested-text.ts';
import { parseDatum } from './parse.ts';
import {
  isExact,
  isNested,
  isNumeric,
  type NestedType,
  type SqlType,
  typeName,
} from './sql-type.ts';
import { fieldIndex } from './widen.ts';

/** Whether no value of the type needs quotes. A float's NaN and infinities do. */
export function isBareInJson(type: SqlType): boolean {
  return type.kind === 'boolean' || (isNumeric(type) && isExact(type));
}

/** Written as text, since a JavaScript number would lose digits. */
export function jsonOf(value: Datum, type: SqlType): string {
  if (value === null) return 'null';
  if (value instanceof Uint8Array && isNested(type))
    return nestedJson(unpackNested(value, type), type);
  const text = formatDatum(value, type);
  return isBareInJson(type) || Number.isFinite(value) ? text : JSON.stringify(text);
}

/** A map is an object too, with the text of its keys. */
function nestedJson(items: readonly Datum[], type: NestedType): string {
  const json = (item: Datum, at: number) => jsonOf(item, itemType(type, at));
  if (type.kind === 'list') return `[${items.map(json).join(',')}]`;
  const member = (name: string, text: string) => `${JSON.stringify(name)}:${text}`;
  const members =
    type.kind === 'struct'
      ? items.map((item, at) => member(type.fields[at].name, json(item, at)))
      : entriesOf(items).map(([key, item]) =>
          member(formatDatum(key ?? 'NULL', type.key), jsonOf(item, type.value)),
        );
  return `{${members.join(',')}}`;
}

/** Inverts `jsonOf`. Undefined if the text is not JSON, or is its null. */
export function parseJson(json: string, type: NestedType): NonNullable<Datum> | undefined {
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  const text = castText(json.trim(), type);
  return text === null ? undefined : parseDatum(text, type);
}

/** What a cast reads as the same value. Parsed objects would lose digits, and the order of keys. */
function castText(json: string, type: SqlType): string | null {
  if (json === 'null') return null;
  if (json[0] === '"') return JSON.parse(json);
  if (!isNested(type)) return json;
  const [open, marks] = type.kind === 'list' ? ['[', ','] : ['{', ':,'];
  const pieces = json[0] === open ? cut(json.slice(1, -1), marks) : undefined;
  if (!pieces) throw invalidText(json, typeName(type));
  if (type.kind !== 'struct') {
    return joinItems(
      pieces.map((piece, at) => castText(piece, itemType(type, at))),
      type,
    );
  }
  const given = new Map(
    entriesOf(pieces).map(([key, item]) => [fieldIndex(type, JSON.parse(key)), item]),
  );
  if (given.has(-1)) throw invalidText(json, typeName(type));
  return joinItems(
    type.fields.map((field, at) => castText(given.get(at) ?? 'null', field.type)),
    type,
  );
}
