// Bulk ingest from a client that leaves, or sends what no Arrow library would.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { batchMessage, schemaMessage } from '../../../leader/flight/flight-data.ts';
import { errorOfStatus } from '../../../leader/flight/status.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { FlightClient } from '../../harness/flight.ts';
import { tempDir } from '../../harness/temp.ts';

const ROUNDS = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
const SEED = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
const CREATE_OR_REPLACE = { ifNotExist: 1, ifExists: 3 };

const item = new arrow.Field('item', new arrow.Utf8(), true);
const { schema, data, numRows } = new arrow.Table({
  n: arrow.vectorFromArray([1n, null, 3n], new arrow.Int64()),
  text: arrow.vectorFromArray(['é', 'b', null], new arrow.Utf8()),
  list: arrow.vectorFromArray([['x', null], null, []], new arrow.List(item)),
}).batches[0];
const [SCHEMA, BATCH] = [schemaMessage(schema), batchMessage(data.children, numRows)];

const folder = tempDir();
let cluster: TestCluster;
let client: FlightClient;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1, args: ['--data', folder] });
  client = new FlightClient(cluster.address);
});
afterAll(async () => {
  client?.close();
  await cluster?.stop();
});

function send(table, messages) {
  const call = client.startIngest({ table, tableDefinitionOptions: CREATE_OR_REPLACE });
  for (const message of messages) call.write(message);
  return call;
}

const outcomeOf = (table, messages) =>
  send(table, messages)
    .end()
    .toArray()
    .then(
      () => 'loaded',
      (error) => errorOfStatus(error).sqlState,
    );

test('a client that cancels half way replaces nothing, and leaves no file', async () => {
  await cluster.query('CREATE TABLE kept AS SELECT 7 AS old');
  const call = send('kept', [SCHEMA, BATCH]).on('error', () => {});
  const copies = `SELECT status FROM sys_query_history WHERE query_text LIKE 'COPY %kept%'`;
  await vi.waitFor(async () => expect(await cluster.rows(copies)).toHaveLength(1), 30_000);
  call.cancel();
  await vi.waitFor(async () => expect(await cluster.rows(copies)).toEqual([['canceled']]), 30_000);
  expect(await cluster.rows('SELECT old FROM kept')).toEqual([['7']]);
  const staging = join(folder, 'temp');
  expect(existsSync(staging) ? readdirSync(staging) : []).toEqual([]);
});

test('a stream needs exactly one schema', async () => {
  expect(await outcomeOf('t', [])).toBe('08P01');
  expect(await outcomeOf('t', [BATCH])).toBe('08P01');
  expect(await outcomeOf('t', [SCHEMA, BATCH, SCHEMA, BATCH])).toBe('08P01');
  expect(await outcomeOf('t', [SCHEMA, BATCH, BATCH])).toBe('loaded');
  expect(await cluster.rows('SELECT count(*), sum(n) FROM t')).toEqual([['6', '8']]);
});

test(
  'a damaged message is loaded or refused, and never an internal error',
  async () => {
    const damage = fc.tuple(fc.nat(2), fc.nat(), fc.constantFrom(0, 1, 9, 127, 255));
    const outcomes = new Set();
    for (const [part, place, byte] of fc.sample(damage, { seed: SEED, numRuns: 40 * ROUNDS })) {
      const parts = [SCHEMA.dataHeader, BATCH.dataHeader, BATCH.dataBody].map((it) => it.slice());
      parts[part][place % parts[part].length] = byte;
      const messages = [{ dataHeader: parts[0] }, { dataHeader: parts[1], dataBody: parts[2] }];
      const outcome = await outcomeOf('damaged', messages);
      expect
        .soft(outcome, `byte ${place % parts[part].length} of ${part} is ${byte}`)
        .not.toMatch(/^XX/);
      outcomes.add(outcome);
    }
    expect([...outcomes]).toEqual(expect.arrayContaining(['loaded', '08P01']));
  },
  60_000 * ROUNDS,
);
