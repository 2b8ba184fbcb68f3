import { RecordBatchReader } from 'apache-arrow';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BIGINT, DATE, decimal } from '../../shared/types/sql-type.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { FlightClient } from '../harness/flight.ts';

let cluster: TestCluster;
let client: FlightClient;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
  client = new FlightClient(cluster.address);
});
afterAll(async () => {
  client?.close();
  await cluster?.stop();
});

test('a prepared statement tells its types, and takes typed values or strings', async () => {
  const statement = await client.prepare(
    'SELECT count(*) AS c FROM generate_series(1::BIGINT, 10) t(n) WHERE n > ?',
  );
  const fields = (schema) => RecordBatchReader.from(schema).open().schema.fields.map(String);
  expect(fields(statement.parameterSchema)).toEqual(['$1: Int64']);
  expect(fields(statement.datasetSchema)).toEqual(['c: Int64']);

  expect(await client.execute(statement, [{ value: 3n, type: BIGINT }])).toEqual([['7']]);
  expect(await client.execute(statement, [{ value: '8' }])).toEqual([['2']]);
  expect(await client.execute(statement, [{ value: null }])).toEqual([['0']]);
  await expect(client.execute(statement, [{ value: '1 OR true' }])).rejects.toThrow(/22P02/);
  expect(await client.execute(statement, [{ value: 95n, type: decimal(2, 1) }])).toEqual([['1']]);
});

test('a prepared statement sees a view as it is when it runs', async () => {
  await client.update('CREATE VIEW v AS SELECT 1 AS n');
  const statement = await client.prepare('SELECT * FROM v');
  await client.update(`CREATE OR REPLACE VIEW v AS SELECT 'two' AS n, 3 AS m`);
  expect(await client.execute(statement)).toEqual([['two', '3']]);
});

test("Shoal's client sends parameters with the statement, long text included", async () => {
  const long = `'\`;😀`.repeat(700_000);
  const parameters = [{ value: long }, { value: -1n, type: DATE }];
  const [[text, day]] = await cluster.rows('SELECT $1, $2 + 1', parameters);
  expect([text === long, day]).toEqual([true, '1970-01-01']);
});
