import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTwins, type Twins } from './twins.ts';

const ROWS = 400_000;
const PEOPLE = `SELECT i * 7919 % ${ROWS} AS id, 'person ' || i AS name, i * 104729 % ${ROWS} AS home
  FROM generate_series(1::BIGINT, ${ROWS}) t(i)`;

let db: Twins;

beforeAll(async () => {
  db = await startTwins();
  await db.create('people', '', `${PEOPLE} ORDER BY id`);
});
afterAll(() => db.stop());

/** What DuckDB finds in each of a table's files, from that of the least key. */
async function filesOf(table: string) {
  const [[metadata]] = await db.rows(
    `SELECT metadata_location FROM svv_table_info WHERE "table" = '${table}'`,
  );
  const files = `${dirname(dirname(metadata)).replace('file://', '')}/data/*.parquet`;
  const rows = await db.oracle.rows(`
    SELECT min(id), max(id), count(*), count(*) FILTER (id < previous) FROM (
      SELECT filename, id, lag(id) OVER (PARTITION BY filename ORDER BY file_row_number) AS previous
      FROM read_parquet('${files}', filename = true, file_row_number = true))
    GROUP BY filename ORDER BY 1`);
  return rows
    .map((row) => row.map(Number))
    .map(([min, max, rows, falls]) => ({ min, max, rows, falls }));
}

test('ORDER BY gives each slice a sorted file, of its own range of keys', async () => {
  const files = await filesOf('people');
  expect(files.map(({ falls }) => falls)).toEqual([0, 0, 0]);
  expect(files.map(({ min }) => min)).toEqual([0, files[0].max + 1, files[1].max + 1]);
  for (const { rows } of files) expect(rows / ROWS).toBeCloseTo(1 / 3, 1);
});

test('SORTKEY sorts the file of each bucket, and no row passes the leader', async () => {
  const { text } = await db.profile(
    'CREATE TABLE bucketed DISTKEY (home) SORTKEY (id) AS SELECT * FROM people WHERE home < 9000',
  );
  expect(text).toContain('sort -> insert bucketed');
  expect(text).not.toMatch(/leader/i);
  expect((await filesOf('bucketed')).map(({ falls }) => falls)).toEqual(Array(16).fill(0));
});

test('the needle join reads a few pages of the sorted files', async () => {
  await db.create('needles', '', 'SELECT i * 70001 AS id FROM generate_series(1, 5) t(i)');
  await db.rows('SET enable_external_file_cache = false');
  const { text } = await db.verified(
    'SELECT p.name, q.name FROM needles JOIN people p USING (id) JOIN people q ON q.id = p.home',
  );
  const scans = [...text.matchAll(/Scan people .*actual rows=(\d+)/g)];
  expect(scans).toHaveLength(2);
  for (const [, rows] of scans) expect(Number(rows)).toBeLessThanOrEqual(5 * 2048);
  const pages = [...text.matchAll(/pages: (\d+)\/(\d\d+)/g)];
  expect(pages).toHaveLength(2);
  for (const [, read, all] of pages) expect(read / all).toBeLessThan(0.1);
});
