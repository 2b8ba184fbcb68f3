// A nested value as the datums directly inside it. This allocates, so it is not for hot paths.

import { bytesOf } from '../memory/copy-bytes.ts';
import { bytesOfDatum, type Datum, isInterval } from './datum.ts';
import { readBigInt, readBytes, readFloat, readInterval, skipItem } from './nested-reader.ts';
import { END, NULL } from './nested-tags.ts';
import { NestedWriter } from './nested-writer.ts';
import { isExact, isFloat, isNested, type NestedType, type SqlType } from './sql-type.ts';

const writer = new NestedWriter();

/** The type of an item: a list's elements, a struct's fields, a map's keys and values in turn. */
export function itemType(type: NestedType, index: number): SqlType {
  if (type.kind === 'list') return type.element;
  if (type.kind === 'struct') return type.fields[index].type;
  return index % 2 === 0 ? type.key : type.value;
}

export function unpackNested(bytes: Uint8Array, type: NestedType): Datum[] {
  const items: Datum[] = [];
  for (let at = 1; bytes[at] !== END; ) {
    const end = skipItem(bytes, at);
    items.push(readItem(bytes, at, end, itemType(type, items.length)));
    at = end;
  }
  return items;
}

function readItem(bytes: Uint8Array, at: number, end: number, type: SqlType): Datum {
  if (bytes[at] === NULL) return null;
  if (isNested(type)) return bytes.subarray(at, end);
  if (isExact(type)) return readBigInt(bytes, at);
  if (isFloat(type)) return readFloat(bytes, at);
  if (type.kind === 'interval') return readInterval(bytes, at);
  const room = new Uint8Array(end - at);
  const plain = room.subarray(0, readBytes(bytes, at, room));
  return type.kind === 'varchar' ? bytesOf(plain).toString() : plain;
}

export function packNested(items: readonly Datum[], type: NestedType): Uint8Array {
  writer.length = 0;
  writer.open();
  for (const [index, item] of items.entries()) writeDatum(writer, item, itemType(type, index));
  writer.close();
  return writer.bytes.slice(0, writer.length);
}

export function writeDatum(out: NestedWriter, value: Datum, type: SqlType): void {
  if (value === null) out.writeNull();
  else if (typeof value === 'bigint') out.writeBigInt(value);
  else if (typeof value === 'number') out.writeFloat(value);
  else if (isInterval(value)) out.writeInterval(value.months, value.days, value.micros);
  else {
    const bytes = bytesOfDatum(value);
    if (isNested(type)) out.writeEncoded(bytes, 0, bytes.length);
    else out.writeBytes(bytes, 0, bytes.length);
  }
}

/** A map's items, two by two. */
export function entriesOf<Item>(items: readonly Item[]): [key: Item, value: Item][] {
  return Array.from({ length: items.length / 2 }, (_, at) => [items[2 * at], items[2 * at + 1]]);
}
