import * as arrow from 'apache-arrow';
import { batchMessage, type IpcMessage } from '../../../flight/flight-data.ts';
import type { Listing } from './listing.ts';
import { FACTS } from './sql-facts.ts';

const { Field, List, vectorFromArray } = arrow;

const listOf = (type: arrow.DataType) => new List(new Field('item', type, true));

const MAP_ENTRY = new arrow.Struct<{ key: arrow.Int32; value: arrow.List }>([
  new Field('key', new arrow.Int32()),
  new Field('value', listOf(new arrow.Int32()), true),
]);

/** The standard's union, with the JavaScript type of the facts that each member holds. */
const MEMBERS: readonly { name: string; type: arrow.DataType; holds?: string }[] = [
  { name: 'string_value', type: new arrow.Utf8(), holds: 'string' },
  { name: 'bool_value', type: new arrow.Bool(), holds: 'boolean' },
  { name: 'bigint_value', type: new arrow.Int64(), holds: 'bigint' },
  { name: 'int32_bitmask', type: new arrow.Int32(), holds: 'number' },
  { name: 'string_list', type: listOf(new arrow.Utf8()), holds: 'object' },
  { name: 'int32_to_int32_list_map', type: new arrow.Map_(new Field('entries', MAP_ENTRY)) },
];

const VALUE_TYPE = new arrow.DenseUnion(
  [...MEMBERS.keys()],
  MEMBERS.map(({ name, type }) => new Field(name, type)),
);

const SCHEMA = new arrow.Schema([
  new Field('info_name', new arrow.Uint32()),
  new Field('value', VALUE_TYPE),
]);

/** The answer to GetSqlInfo. Asking for nothing means everything. */
export function sqlInfo(wanted: readonly number[]): Listing {
  return { schema: SCHEMA, batches: async () => [factsMessage(wanted)] };
}

function factsMessage(wanted: readonly number[]): IpcMessage {
  const facts = [...FACTS].filter(([name]) => wanted.length === 0 || wanted.includes(name));
  const held: unknown[][] = MEMBERS.map(() => []);
  const typeIds = facts.map(([, fact]) => MEMBERS.findIndex(({ holds }) => holds === typeof fact));
  const valueOffsets = facts.map(([, fact], row) => held[typeIds[row]].push(fact) - 1);
  const children = MEMBERS.map(({ type }, id) => vectorFromArray(held[id], type).data[0]);
  const names = arrow.makeVector(Uint32Array.from(facts, ([name]) => name)).data[0];
  const { length } = facts;
  const values = arrow.makeData({ type: VALUE_TYPE, length, typeIds, valueOffsets, children });
  return batchMessage([names, values], length);
}
