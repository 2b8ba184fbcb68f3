import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AUDIENCE_QUERY, PEOPLE, writeAudienceTables } from '../harness/audience.ts';
import { shoal } from '../harness/cli.ts';
import { SHAPES, startCluster, type TestCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';

const NAMES = 'person_id email address_id address_id street last_order is_duplicate'.split(' ');

const views = writeAudienceTables();
const oracle = await openOracle();
for (const view of views) await oracle.run(view);
const expected = await oracle.rows(AUDIENCE_QUERY);
oracle.close();

test('the audience is small, and has buyers, others and shared addresses', () => {
  expect(expected.length).toBeGreaterThan(100);
  expect(expected.length).toBeLessThan(1000);
  const kinds = expected.map((row) => `${row[5] === null} ${row[6]}`);
  expect(new Set(kinds).size).toBe(4);
});

describe.each(SHAPES)('the audience query on $nodes x $slices', (shape) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster(shape);
    for (const view of views) await cluster.rows(view);
    // Cached columns have no pages to skip.
    await cluster.rows('SET enable_external_file_cache = false');
  });
  afterAll(() => cluster?.stop());

  /** The share of the rows of `people` and of `addresses` that their scans never decode. */
  async function skipped() {
    const plan = (await cluster.rows(`EXPLAIN ANALYZE ${AUDIENCE_QUERY}`)).join('\n');
    return ['people', 'addresses'].map((table) => {
      const scan = plan.split('->').find((node) => node.includes(`/${table}.parquet`));
      return Number(/(\d+) by statistics/.exec(scan)?.[1] ?? 0) / PEOPLE;
    });
  }

  test("the segment's keys prune both large scans", async () => {
    for (const share of await skipped()) expect(share).toBeGreaterThan(0.75);
    await cluster.rows(`SET disabled_optimizers = 'push-join-keys'`);
    expect(await skipped()).toEqual([0, 0]);
    await cluster.rows('RESET disabled_optimizers');
  });

  test('it matches DuckDB', async () => {
    const { columns, rows } = await cluster.query(AUDIENCE_QUERY);
    expect(columns.map(({ name }) => name)).toEqual(NAMES);
    expect(rows).toEqual(expected);
  });

  test.runIf(shape.nodes === 1)('every format has address_id twice', async () => {
    const print = async (format) => {
      const flags = ['--connect', cluster.address, '--format', format];
      return (await shoal(['sql', ...flags], { input: AUDIENCE_QUERY })).stdout;
    };
    const home = expected[0][2];
    for (const [format, separator] of [
      ['table', '|'],
      ['csv', ','],
    ]) {
      const lines = (await print(format)).split('\n').filter((line) => line.includes(separator));
      const [header, first] = lines.map((line) => line.split(separator).map((it) => it.trim()));
      expect(header).toEqual(NAMES);
      expect(first.slice(2, 4)).toEqual([home, home]);
    }
    // An object cannot hold a key twice.
    const [first] = JSON.parse(await print('json'));
    expect(first).toMatchObject({ address_id: Number(home), address_id_1: Number(home) });
  });
});
