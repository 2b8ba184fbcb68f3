import { afterAll, beforeAll, expect, test } from 'vitest';
import { BIGINT, DATE, DOUBLE, decimal, INTEGER } from '../../shared/types/sql-type.ts';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';
import { failureOf } from '../harness/failure.ts';
import { exportTable } from '../harness/lake.ts';
import { openFixtures } from './fixtures.ts';

let cluster: TestCluster;

beforeAll(async () => {
  const oracle = await openFixtures();
  cluster = await startCluster({ nodes: 2, slices: 1 });
  await cluster.rows(await exportTable(oracle, 'staff'));
  oracle.close();
});
afterAll(() => cluster?.stop());

const untyped = (...values: (string | null)[]) => values.map((value) => ({ value }));

test('a parameter keeps its type and every digit', async () => {
  const rows = await cluster.rows('SELECT $1 + 1, $2, $3 + 1, $4, $1 - 1, $5 IS NULL', [
    { value: 9007199254740993n, type: BIGINT },
    { value: -250n, type: decimal(38, 2) },
    { value: 0n, type: DATE },
    { value: 0.5, type: DOUBLE },
    { value: null, type: INTEGER },
  ]);
  expect(rows).toEqual([
    ['9007199254740994', '-2.50', '1970-01-02', '0.5', '9007199254740992', 'true'],
  ]);
});

test('a parameter without a type takes that of its place', async () => {
  const sql = `SELECT id FROM staff WHERE hired >= ? AND pay > ? AND name LIKE ? AND id NOT IN (?, ?)
    AND name <> '?' ORDER BY id LIMIT ?`;
  const rows = await cluster.rows(sql, untyped('2018-07-15', '4000.25', '%', '2', '9', '1'));
  expect(rows).toEqual([['3']]);
});

test('other parameters give other rows from the same code', async () => {
  const sql = 'SELECT count(*), max(name) FROM staff WHERE team = $1 AND name < $2';
  expect(await cluster.rows(sql, untyped('10', 'z'))).toEqual([['2', 'Cy']]);
  const second = await cluster.query(sql, untyped('20', 'c'));
  expect(second).toMatchObject({ rows: [['1', 'Ben']], statistics: { segmentsCompiled: 0 } });
  expect(await cluster.rows(sql, untyped(null, 'z'))).toEqual([['0', null]]);
});

test.each([
  "'; DROP VIEW staff; --",
  `\`\${process.exit(1)}\``,
  '__proto__',
  '$1 ? \\',
  '\u2028😀',
])('the parameter %j is only data', async (text) => {
  const sql = 'SELECT name || $1 FROM staff WHERE id = 1 AND name <> $1';
  expect(await cluster.rows(sql, untyped(text))).toEqual([[`Ada${text}`]]);
});

test.each([
  ['SELECT $2', ['1'], '42P02'],
  ['SELECT id FROM staff WHERE id = $1', ['one'], '22P02'],
])('%s refuses %j', async (sql, values, sqlState) => {
  expect((await failureOf(cluster.rows(sql, untyped(...values)))).sqlState).toBe(sqlState);
});

test('columns are named as written, folded unless quoted', async () => {
  const { columns } = await cluster.query(
    'SELECT id, s.name, 1 AS Folded, 2 AS "Kept", 3 AS "__proto__", 4 AS "a""`b" FROM staff AS s',
  );
  const names = columns.map(({ name }) => name);
  expect(names).toEqual(['id', 'name', 'folded', 'Kept', '__proto__', 'a"`b']);
});

test('a setting lasts until RESET, on its own connection', async () => {
  const show = 'SHOW enable_object_cache';
  const initial = await cluster.rows(show);
  await cluster.rows('SET enable_object_cache TO off');
  expect(await cluster.rows(show)).not.toEqual(initial);
  expect((await fetchAll(await cluster.connect(), show)).rows).toEqual(initial);
  await cluster.rows('RESET enable_object_cache');
  expect(await cluster.rows(show)).toEqual(initial);
});

test('a view is seen by every connection', async () => {
  const { rows } = await fetchAll(await cluster.connect(), 'SELECT count(*) FROM staff');
  expect(rows).toEqual([['8']]);
});

test('an error points at its line and column', async () => {
  const { text } = await failureOf(cluster.rows('SELECT id,\n       naem\nFROM staff'));
  expect(text).toMatch(/line 2\b/i);
  const lines = text.split('\n');
  const caret = lines.findIndex((line) => /^[\s|]*\^/.test(line));
  expect(lines[caret].indexOf('^')).toBe(lines[caret - 1].indexOf('naem'));
  expect(text).toMatch(/did you mean "name"/i);
});
