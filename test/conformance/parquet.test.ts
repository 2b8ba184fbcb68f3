// The files of apache/parquet-testing, which many different writers made.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteName, quoteText } from '../harness/lake.ts';
import { IS_FULL } from '../harness/sample.ts';
import { tempDir } from '../harness/temp.ts';

if (!process.env.SHOAL_CORPUS) throw new Error('SHOAL_CORPUS must name the folder of the corpus');
const FOLDER = join(process.env.SHOAL_CORPUS, 'parquet');
const FILES = readdirSync(FOLDER).filter((name) => name.endsWith('.parquet'));
/** Of a file's filters, about so many are tried, evenly spread. */
const FILTERS_PER_FILE = IS_FULL ? 8 : 3;

const SPLIT_TYPES = ['float16', 'float', 'double', 'int32', 'int64', 'flba5', 'decimal'];
const twins = (type) => `${type}_plain, ${type}_plain AS ${type}_byte_stream_split`;

/** For DuckDB, the right rows of the files that it cannot read, or misreads. */
const CORRECTIONS = {
  'byte_stream_split_extended.gzip.parquet': (file) =>
    `SELECT ${SPLIT_TYPES.map(twins)} FROM ${file}`,
  // As pyarrow reads it.
  'map_no_value.parquet': () =>
    `SELECT map(keys, [NULL, NULL, NULL]::INT[]) AS my_map, keys AS my_map_no_v, keys AS my_list
     FROM (VALUES ([1, 2, 3]), ([4, 5, 6]), ([7, 8, 9])) t(keys)`,
  // As Spark wrote it.
  'int96_from_spark.parquet': (file) =>
    `(FROM ${file} LIMIT 5) UNION ALL SELECT TIMESTAMP '290000-12-30 23:00:00'`,
};

let cluster: TestCluster;
let oracle: Oracle;
beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 2, slices: 1 }), openOracle()]);
  await cluster.rows('SET enable_external_file_cache = false');
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

/** In a table of DuckDB's own, so that its answers do not rest on the file's statistics. */
async function loadExpected(name: string) {
  const file = quoteText(join(FOLDER, name));
  const csv = join(FOLDER, name.replace('.parquet', '_expect.csv'));
  await oracle.run(
    `CREATE OR REPLACE TABLE expected AS ${CORRECTIONS[name]?.(file) ?? `FROM ${file}`}`,
  );
  if (existsSync(csv)) {
    await oracle.run(`DELETE FROM expected;
      INSERT INTO expected FROM read_csv(${quoteText(csv)}, header = true, all_varchar = true)`);
  }
  const columns = await oracle.rows('DESCRIBE expected');
  return columns.map(([column, type]) => ({
    name: quoteName(column),
    isNested: /^(STRUCT|MAP)|\]$/.test(type),
    isFloat: ['FLOAT', 'DOUBLE'].includes(type),
    type,
  }));
}

/** Tests of a column against its own least, middle and greatest value. */
async function filtersOn({ name, type, isNested, isFloat }): Promise<string[]> {
  const filters = [`${name} IS NULL`, `${name} IS NOT NULL`];
  if (isNested) return filters;
  const [values] = await oracle.rows(
    `SELECT min(${name})::VARCHAR, quantile_disc(${name}, 0.5)::VARCHAR, max(${name})::VARCHAR FROM expected`,
  );
  if (values.includes(null)) return filters;
  const cast = isFloat ? `::${type.replace('FLOAT', 'REAL')}` : '';
  const [min, middle, max] = values.map((value) => quoteText(value) + cast);
  const tests = [`= ${middle}`, `> ${middle}`, `<= ${min}`, `>= ${max}`, `IN (${min}, ${max})`];
  return [...filters, ...tests.map((comparison) => `${name} ${comparison}`)];
}

test.each(FILES)('%s', async (name) => {
  const file = quoteText(join(FOLDER, name));
  const columns = await loadExpected(name);
  const described = await cluster.rows(`DESCRIBE ${file}`);
  expect(described.map(([column]) => quoteName(column))).toEqual(columns.map((it) => it.name));

  // DuckDB's client spells these types in a way of its own; DuckDB itself spells them as we do.
  const list = columns.map((it) =>
    it.isNested || it.type === 'BLOB' ? `${it.name}::VARCHAR` : it.name,
  );
  const filters = (await Promise.all(columns.map(filtersOn))).flat();
  const step = Math.ceil(filters.length / FILTERS_PER_FILE);
  // A step that is a multiple of a column's filters would try one kind alone.
  const tried = filters.filter((_, index) => (index + Math.floor(index / step)) % step === 0);
  for (const filter of ['true', ...tried]) {
    const expected = await oracle.query(`SELECT ${list} FROM expected WHERE ${filter}`);
    for (const skipping of IS_FULL ? [true, false] : [true]) {
      await cluster.rows(`SET enable_data_skipping = ${skipping}`);
      const rows = await cluster.rows(`SELECT * FROM ${file} WHERE ${filter}`);
      expect(
        findDifference(rows, expected, { keys: [] }),
        `${filter}, skipping ${skipping}`,
      ).toBeUndefined();
    }
  }
});

test.each(FILES.filter((name) => name.includes('checksum')))(
  '%s fails with one bit changed',
  async (name) => {
    const bytes = readFileSync(join(FOLDER, name));
    // The end of a dictionary, if there is one: some of these files check no other page.
    const [[end]] =
      await oracle.rows(`SELECT min(if(dictionary_page_offset > 0, data_page_offset, data_page_offset + total_compressed_size))
    FROM parquet_metadata(${quoteText(join(FOLDER, name))})`);
    bytes[Number(end) - 1] ^= 1;
    const copy = join(tempDir(), name);
    writeFileSync(copy, bytes);
    await expect(cluster.rows(`FROM ${quoteText(copy)}`)).rejects.toThrow(
      'a page that fails its checksum',
    );
  },
);
