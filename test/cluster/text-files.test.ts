// CSV and JSON files that DuckDB wrote, cut into many parts across three nodes.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';

const folder = tempDir();
const pathOf = (name: string) => quoteText(join(folder, name));
const ROWS = `
  SELECT i AS id, i / 8.0 AS x, DATE '2020-01-01' + (i % 900)::INTEGER AS day,
    CASE i % 4 WHEN 0 THEN 'a,' || chr(13) || chr(10) || '"b"' WHEN 1 THEN 'é' || i END AS note
  FROM range(4000) t(i)`;

let cluster: TestCluster;
let oracle: Oracle;
beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 3, slices: 1 }), openOracle()]);
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

async function expectRows(sql: string, peerSql = sql) {
  expect(findDifference(await cluster.rows(sql), await oracle.query(peerSql)), sql).toBeUndefined();
}

test.each([
  ['t.csv', 'read_csv', 'FORMAT csv'],
  ['t.tsv.gz', 'read_csv_auto', "FORMAT csv, DELIMITER '\t'"],
  ['t.csv.zst', 'read_csv', 'FORMAT csv'],
  ['t.jsonl', 'read_ndjson', 'FORMAT json'],
  ['t.json', 'read_json', 'FORMAT json, ARRAY true'],
  ['t.ndjson.zst', 'read_json_auto', 'FORMAT json'],
])('%s', async (name, reader, options) => {
  await oracle.run(`COPY (${ROWS}) TO ${pathOf(name)} (${options})`);
  await expectRows(`FROM ${pathOf(name)}`, ROWS);
  await expectRows(`FROM ${reader}(${pathOf(name)}, buffer_size = 8192)`, ROWS);
});

test('a second run takes its columns from the cache, until the file changes', async () => {
  await oracle.run(`COPY (${ROWS}) TO ${pathOf('cached.csv')}`);
  const file = `read_csv(${pathOf('cached.csv')}, buffer_size = 8192)`;
  for (const items of ['sum(id), count(note)', 'sum(id), count(note)', 'max(day), max(note)']) {
    await expectRows(`SELECT ${items} FROM ${file}`, `SELECT ${items} FROM (${ROWS})`);
  }
  const profileOf = async (items: string) =>
    (await cluster.rows(`EXPLAIN ANALYZE SELECT ${items} FROM ${file}`)).join('\n');
  expect(await profileOf('sum(id)')).not.toMatch('bytes read');
  expect(await profileOf('sum(x)')).toMatch('bytes read');
  writeFileSync(join(folder, 'cached.csv'), 'id\n5\n');
  expect(await cluster.rows(`SELECT sum(id) FROM ${file}`)).toEqual([['5']]);
});

test.each([
  ['a boundary that cannot be proved', `"x\n${'1,2\n'.repeat(200)}3"`, '1'],
  ['an integer that is larger than the sample suggests', 'x', '9007199254740993'],
])('after %s, every row comes once', async (_, text, number) => {
  const records = Array.from({ length: 3000 }, (_, at) =>
    at > 2000 && at < 2020 ? `${text},${number}` : `r${at},${at}`,
  );
  writeFileSync(join(folder, 'late.csv'), `a,b\n${records.join('\n')}`);
  const file = `read_csv(${pathOf('late.csv')}, buffer_size = 1024, sample_size = 10)`;
  const peer = `FROM ${pathOf('late.csv')}`;
  await expectRows(`FROM ${file} WHERE random() < 2`, peer);
  await expectRows(`FROM ${file}`, peer);
});

test('an error names the true line, whichever node meets it', async () => {
  writeFileSync(join(folder, 'odd.csv'), `a,b\n${'"\n",1\n'.repeat(3000)}x,oops\n`);
  const file = `read_csv(${pathOf('odd.csv')}, buffer_size = 1024, sample_size = 10`;
  await expect(cluster.rows(`SELECT sum(b) FROM ${file})`)).rejects.toThrow(
    /odd.csv", line 6002, column "b": "oops" does not fit BIGINT/,
  );
  expect(await cluster.rows(`SELECT max(b) FROM ${file}, types = {'b': 'TEXT'})`)).toEqual([
    ['oops'],
  ]);
});

test('globs, partitions, file names and columns by name', async () => {
  for (const [year, text] of [
    [2023, 'a,b\n1,x\n'],
    [2024, 'c,a\ntrue,2\nfalse,3\n'],
  ] as const) {
    mkdirSync(join(folder, `year=${year}`));
    writeFileSync(join(folder, `year=${year}`, 'p.csv'), text);
  }
  const files = `read_csv([${pathOf('year=*/*.csv')}], union_by_name = true, filename = true)`;
  await expectRows(`SELECT a, b, c, year, filename FROM ${files}`);
  await expectRows(`SELECT count(*), max(year) FROM ${files} WHERE year % 2 = 0`);
});

test('fields and elements of JSON can be queried', async () => {
  writeFileSync(join(folder, 'n.json'), '[{"u":{"id":1},"t":["a","b"]},{"u":{"id":2},"t":[]}]');
  await expectRows(`SELECT u.id + 1, t[2] FROM ${pathOf('n.json')}`);
  await expectRows(
    `SELECT u.id FROM read_json(${pathOf('n.json')}, columns = {u: 'STRUCT(id DOUBLE)'})`,
  );
});
