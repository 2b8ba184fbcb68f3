// Arrow's decoder makes an object for each item that a header's lists claim to have, whether or not
// the bytes are there. So the lists are measured first, in the flatbuffer as the format lays it out.

import { MessageHeader } from 'apache-arrow';
import { MAX_TYPE_DEPTH } from '../../shared/types/sql-type.ts';

/** The places of the fields that lead to lists and strings, in their tables. */
const MESSAGE = { headerType: 1, header: 2, metadata: 4 };
const SCHEMA = { fields: 1, metadata: 2 };
const FIELD = { name: 0, children: 5, metadata: 6 };
const KEY_VALUE = { key: 0, value: 1 };
const DICTIONARY_BATCH = { data: 1 };
const RECORD_BATCH = { nodes: 1, buffers: 2, variadicCounts: 4 };

/** Twice what the most parameters that a statement can have would need. */
const MAX_ITEMS = 2 ** 19;
/** A map is two levels of fields. */
const MAX_DEPTH = 2 * MAX_TYPE_DEPTH + 1;

/** Throws if an IPC message's header lists more than it has bytes. */
export function checkHeader(header: Uint8Array): void {
  const view = new DataView(header.buffer, header.byteOffset, header.byteLength);
  let [bytesLeft, itemsLeft] = [header.length, MAX_ITEMS];

  const follow = (at: number) => at + view.getUint32(at, true);

  function placeOf(table: number, field: number): number | undefined {
    const index = table - view.getInt32(table, true);
    const entry = 4 + 2 * field;
    const offset = entry < view.getInt16(index, true) ? view.getInt16(index + entry, true) : 0;
    return offset === 0 ? undefined : table + offset;
  }

  function tableIn(table: number, field: number): number | undefined {
    const place = placeOf(table, field);
    return place === undefined ? undefined : follow(place);
  }

  function measureText(table: number, field: number): void {
    const text = tableIn(table, field);
    if (text !== undefined) spend(view.getUint32(text, true), 0);
  }

  /** `visit` is for a list of tables. */
  function measure(table: number, field: number, visit?: (item: number) => void): void {
    const list = tableIn(table, field);
    if (list === undefined) return;
    const length = view.getUint32(list, true);
    spend(4 * length, length);
    for (let at = 1; visit && at <= length; at++) visit(follow(list + 4 * at));
  }

  function spend(bytes: number, items: number): void {
    bytesLeft -= bytes;
    itemsLeft -= items;
    if (bytesLeft < 0 || itemsLeft < 0) throw new RangeError('an Arrow header lists too much');
  }

  function measurePair(pair: number): void {
    for (const field of Object.values(KEY_VALUE)) measureText(pair, field);
  }

  function measureField(field: number, depth: number): void {
    if (depth > MAX_DEPTH) throw new RangeError('an Arrow type is nested too deeply');
    measureText(field, FIELD.name);
    measure(field, FIELD.metadata, measurePair);
    measure(field, FIELD.children, (child) => measureField(child, depth + 1));
  }

  const message = follow(0);
  measure(message, MESSAGE.metadata, measurePair);
  const [typeAt, body] = [placeOf(message, MESSAGE.headerType), tableIn(message, MESSAGE.header)];
  if (typeAt === undefined || body === undefined) throw new RangeError('an empty Arrow message');
  if (header[typeAt] === MessageHeader.Schema) {
    measure(body, SCHEMA.metadata, measurePair);
    measure(body, SCHEMA.fields, (field) => measureField(field, 1));
    return;
  }
  const isDictionary = header[typeAt] === MessageHeader.DictionaryBatch;
  const batch = isDictionary ? tableIn(body, DICTIONARY_BATCH.data) : body;
  if (batch === undefined) throw new RangeError('an Arrow dictionary without values');
  for (const field of Object.values(RECORD_BATCH)) measure(batch, field);
}
