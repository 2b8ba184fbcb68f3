import { beforeAll, expect, test } from 'vitest';
import { checkFor } from '../../harness/answer.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { sample } from '../../harness/sample.ts';
import { Random } from '../../sql/fuzz/random.ts';
import { ROWS, writeEvents } from './events.ts';
import { condition, filterQuery, joinQuery, NAMES, topQuery } from './random-queries.ts';

const FIRST_SEED = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
const ROUNDS = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
const SEEDS = Array.from({ length: 2 * ROUNDS }, (_, round) => FIRST_SEED + round);
const source = `'${writeEvents()}/*/*.parquet'`;

let oracle: Oracle;
let cluster: TestCluster;

beforeAll(async () => {
  [oracle, cluster] = await Promise.all([openOracle(), startCluster({ nodes: 2, slices: 1 })]);
  await oracle.run(`CREATE TABLE source AS SELECT * FROM ${source}`);
  await cluster.rows(`CREATE VIEW source AS SELECT * FROM ${source}`);
  return () => {
    oracle.close();
    return cluster.stop();
  };
});

async function onBoth(sql: string) {
  await oracle.run(sql);
  await cluster.rows(sql);
}

async function createEvents(random: Random) {
  const name = () => random.pick(NAMES);
  const style = random.pick(['DISTSTYLE EVEN', 'DISTSTYLE ALL', `DISTKEY (${name()})`]);
  const order = random.chance(0.8) ? `SORTKEY (${[...new Set(random.several(1, 2, name))]})` : '';
  const empty = 'AS SELECT * FROM source WHERE false';
  await onBoth('DROP TABLE IF EXISTS events');
  await oracle.run(`CREATE TABLE events ${empty}`);
  await cluster.rows(`CREATE TABLE events ${style} ${order} ${empty}`);
  for (const column of NAMES.filter(() => random.chance(0.6))) {
    const kind = random.pick(['BLOOM', 'BITMAP']);
    await cluster.rows(`CREATE INDEX by_${column} ON events (${column}) USING ${kind}`);
  }
  const cut = random.below(ROWS);
  await onBoth(`INSERT INTO events SELECT * FROM source WHERE id < ${cut}`);
  await onBoth(`INSERT INTO events SELECT * FROM source WHERE id >= ${cut}`);
}

/** It takes few rows or many, scattered or together, and finds them by skipping too. */
function change(random: Random): string {
  const from = random.below(ROWS);
  const share = random.pick([
    'e.code % 500 = 1',
    'e.code % 7 = 2',
    `e.id BETWEEN ${from} AND ${from + 900}`,
  ]);
  const where = `WHERE ${share} AND ${condition(random)}`;
  return random.pick([
    `DELETE FROM events AS e ${where}`,
    `UPDATE events AS e SET runs = runs + 1, tag = 'm3' ${where}`,
  ]);
}

test.each(sample(SEEDS, 2))(
  'a table with keys, indexes and deletes gives right answers: seed %i',
  async (seed) => {
    const random = new Random('tables', seed);
    await createEvents(random);
    for (let step = 0; step < 24; step++) {
      await cluster.rows(`SET dynamic_or_filter_threshold = ${random.pick([3, 1000, 1000])}`);
      await cluster.rows(`SET enable_data_skipping = ${random.chance(0.9)}`);
      await cluster.rows(`SET enable_external_file_cache = ${random.chance(0.6)}`);
      await cluster.rows(`SET enable_object_cache = ${random.chance(0.8)}`);
      if (step % 4 === 3) await onBoth(change(random));
      const sql = random.pick([filterQuery, filterQuery, joinQuery, topQuery])(random);
      const check = await checkFor(oracle, sql);
      for (const run of ['first', 'second']) {
        expect(check(await cluster.rows(sql)), `${run} run of ${sql}`).toBeUndefined();
      }
    }
  },
);
