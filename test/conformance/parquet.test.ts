// The files of apache/parquet-testing, which many different writers made.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteName, quoteText } from '../harness/lake.ts';

if (!process.env.SHOAL_CORPUS) throw new Error('SHOAL_CORPUS must name the folder of the corpus');
const FOLDER = join(process.env.SHOAL_CORPUS, 'parquet');

/** DuckDB cannot read these two. */
const SPLIT_STREAMS = 'byte_stream_split_extended.gzip.parquet';
const NO_MAP_VALUE = 'map_no_value.parquet';
/** DuckDB misreads this one's last value. */
const FAR_FUTURE = 'int96_from_spark.parquet';
const FILES = readdirSync(FOLDER).filter(
  (name) => name.endsWith('.parquet') && ![SPLIT_STREAMS, NO_MAP_VALUE, FAR_FUTURE].includes(name),
);
const FLAT_TYPE =
  /^(BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|DECIMAL\(.*\)|VARCHAR|DATE|TIMESTAMP)$/;

let cluster: TestCluster;
let oracle: Oracle;
beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 2, slices: 1 }), openOracle()]);
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

async function expectSame(sql: string) {
  const check = await checkFor(oracle, sql);
  expect(check(await cluster.rows(sql)), sql).toBeUndefined();
}

test.each(FILES)('%s', async (name) => {
  const file = quoteText(join(FOLDER, name));
  const halfFloats = await oracle.rows(
    `SELECT name FROM parquet_schema(${file}) WHERE logical_type LIKE 'Float16%'`,
  );
  const flat: string[] = [];
  for (const [column, type] of await oracle.rows(`DESCRIBE FROM ${file}`)) {
    if (FLAT_TYPE.test(type) && !halfFloats.flat().includes(column)) flat.push(quoteName(column));
    else {
      const refusal = cluster.rows(`SELECT ${quoteName(column)} FROM ${file}`);
      await expect(refusal).rejects.toThrow(/which is not supported/);
    }
  }
  await expectSame(`SELECT ${flat.length > 0 ? flat : 'count(*)'} FROM ${file}`);
});

test(`${SPLIT_STREAMS}: each encoded column equals its plain twin`, async () => {
  const file = quoteText(join(FOLDER, SPLIT_STREAMS));
  for (const type of ['float', 'double', 'int32', 'int64', 'decimal']) {
    const rows = await cluster.rows(`SELECT ${type}_plain, ${type}_byte_stream_split FROM ${file}`);
    expect(rows).toHaveLength(200);
    expect(rows.map(([, split]) => split)).toEqual(rows.map(([plain]) => plain));
  }
});

test(`${FAR_FUTURE}: the year 290000 comes back as Spark wrote it`, async () => {
  const sql = `SELECT a FROM ${quoteText(join(FOLDER, FAR_FUTURE))}`;
  const ordinary = (await oracle.rows(sql)).slice(0, -1);
  expect(await cluster.rows(sql)).toEqual([...ordinary, ['290000-12-30 23:00:00']]);
});
