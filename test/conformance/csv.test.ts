// Real CSV files, which DuckDB reads too.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteName, quoteText } from '../harness/lake.ts';
import { sample } from '../harness/sample.ts';

if (!process.env.SHOAL_CORPUS) throw new Error('SHOAL_CORPUS must name the folder of the corpus');
const FOLDER = join(process.env.SHOAL_CORPUS, 'csv');
const CASES = readdirSync(FOLDER).flatMap((name) => [
  [name, ''],
  [name, ", nullstr = 'NA'"],
]);

let cluster: TestCluster;
let oracle: Oracle;
beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 2, slices: 1 }), openOracle()]);
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

test.each(CASES)('%s%s', async (name, options) => {
  const call = `read_csv(${quoteText(join(FOLDER, name))}${options}`;
  const typesBy = async (engine) =>
    (await engine.rows(`DESCRIBE FROM ${call})`)).map((row) => row.slice(0, 2));
  const columns = await typesBy(oracle);
  expect(await typesBy(cluster)).toEqual(columns);

  const filters = [];
  for (const column of columns.map(([each]) => quoteName(each))) {
    const [[middle]] = await oracle.rows(`SELECT quantile_disc(${column}, 0.5) FROM ${call})`);
    filters.push(`${column} >= ${quoteText(middle)}`, `${column} IS NULL`);
  }
  for (const filter of ['true', ...sample(filters, 5)]) {
    const expected = await oracle.query(`FROM ${call}) WHERE ${filter}`);
    for (const [skipping, parts] of [
      [true, ''],
      [true, ', buffer_size = 4096'],
      [false, ''],
    ]) {
      await cluster.rows(`SET enable_data_skipping = ${skipping}`);
      const sql = `FROM ${call}${parts}) WHERE ${filter}`;
      expect(findDifference(await cluster.rows(sql), expected), sql).toBeUndefined();
    }
  }
});
