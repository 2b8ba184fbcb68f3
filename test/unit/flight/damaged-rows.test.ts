// Each byte of an Arrow stream is changed in turn, on its way to becoming Parquet.
import * as arrow from 'apache-arrow';
import { expect, test } from 'vitest';
import { batchMessage, schemaMessage } from '../../../leader/flight/flight-data.ts';
import { IncomingRows } from '../../../leader/server/flight/ingest/incoming-rows.ts';
import { parquetOf } from '../../../leader/server/flight/ingest/to-parquet.ts';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';

const item = new arrow.Field('item', new arrow.Utf8(), true);
const { schema, data, numRows } = new arrow.Table({
  n: arrow.vectorFromArray([1n, null, 3n], new arrow.Int64()),
  text: arrow.vectorFromArray(['é', 'b', null], new arrow.Utf8()),
  list: arrow.vectorFromArray([['x', null], null, []], new arrow.List(item)),
}).batches[0];
const batch = batchMessage(data.children, numRows);
const PARTS = [schemaMessage(schema).dataHeader, batch.dataHeader, batch.dataBody];

async function outcomeOf([schemaHeader, dataHeader, dataBody]: Uint8Array[]) {
  async function* messages() {
    yield new flight.FlightData({ dataHeader: schemaHeader });
    yield new flight.FlightData({ dataHeader, dataBody });
  }
  try {
    for await (const _ of parquetOf(await IncomingRows.open(messages())));
    return 'loaded';
  } catch (error) {
    return error instanceof ShoalError ? error.sqlState : error.stack;
  }
}

test.each([1, 127])('a byte of %i is loaded or refused, and is no bug', async (byte) => {
  const outcomes = new Set<string>();
  for (const [part, { length }] of PARTS.entries()) {
    for (let at = 0; at < length; at++) {
      outcomes.add(await outcomeOf(PARTS.with(part, PARTS[part].with(at, byte))));
    }
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['loaded', '08P01']));
  expect([...outcomes].filter((it) => !/^(loaded|0[8A]\w{3}|22\w{3})$/.test(it))).toEqual([]);
});
