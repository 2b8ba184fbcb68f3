import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 2, slices: 1 });
  await cluster.rows(`CREATE TABLE t AS SELECT i::int AS k, 'v' || i AS s FROM range(1000) r(i)`);
  await cluster.rows('CREATE TABLE one AS SELECT 1 AS k');
});
afterAll(() => cluster?.stop());

const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

describe('wide statements work', () => {
  test('1,000 columns, sorted', async () => {
    const items = times(1000, (i) => (i % 2 ? `s || '-${i}'` : `k + ${i}`));
    const row = (k: number) => times(1000, (i) => (i % 2 ? `v${k}-${i}` : `${k + i}`));
    const rows = await cluster.rows(`SELECT ${items} FROM t ORDER BY k DESC LIMIT 2`);
    expect(rows).toEqual([row(999), row(998)]);
  });

  test('1,000 aggregates', async () => {
    const rows = await cluster.rows(`SELECT ${times(1000, (i) => `max(k + ${i})`)} FROM t`);
    expect(rows).toEqual([times(1000, (i) => `${999 + i}`)]);
  });

  test('IN lists of 50,000 numbers and strings', async () => {
    const [numbers, strings] = [times(50_000, (i) => i * 2), times(50_000, (i) => `'v${i * 5}'`)];
    const sql = `SELECT count(*) FROM t WHERE k IN (${numbers}) AND s NOT IN (${strings})`;
    expect(await cluster.rows(sql)).toEqual([['400']]);
  });

  test('CASEs of 500 branches', async () => {
    const simple = times(500, (i) => `WHEN ${i} THEN 'r${i}'`).join(' ');
    const searched = times(500, (i) => `WHEN k < ${2 * i + 2} THEN k * ${i}`).join(' ');
    const sql = `SELECT CASE k ${simple} END, CASE ${searched} END FROM t ORDER BY k`;
    const row = (k: number) => [k < 500 ? `r${k}` : null, `${k * Math.floor(k / 2)}`];
    expect(await cluster.rows(sql)).toEqual(times(1000, row));
  });
});

const nest = (open: string, core: string, close: string) => (depth: number) =>
  open.repeat(depth) + core + close.repeat(depth);
const value = (open: string, core: string, close: string) => (depth: number) =>
  `SELECT ${nest(open, core, close)(depth)} FROM one`;

/** How to nest, a depth within the limit, and the answer there. */
const NESTINGS: [string, (depth: number) => string, number, string][] = [
  ['parentheses', value('(', 'k', ')'), 490, '1'],
  ['sums', value('', 'k', ' + k'), 490, '491'],
  ['sums within sums', value('(', 'k', `${' + k'.repeat(20)})`), 24, '481'],
  ['calls', value('abs(', 'k', ')'), 490, '1'],
  ['casts', value('', 'k', '::text::int'), 240, '1'],
  ['CASEs', value('CASE WHEN k > 0 THEN ', 'k', ' END'), 490, '1'],
  ['NOTs', value('NOT ', 'k = 1', ''), 490, 'true'],
  ['TRY_CASTs', value('TRY_CAST(', 'k', ' AS int)'), 490, '1'],
  ['slices', (depth) => `SELECT [k]${'[1:]'.repeat(depth)} FROM one`, 490, '[1]'],
  ['BETWEEN SYMMETRICs', value('(', '(k = 1)', ' BETWEEN SYMMETRIC true AND false)'), 3, 'true'],
  ['derived tables', (depth) => `FROM ${nest('(FROM ', 'one', ')')(depth)}`, 120, '1'],
  ['scalar subqueries', value('(SELECT ', '1', ')'), 120, '1'],
  ['INTERSECTs', nest('', 'FROM one', ' INTERSECT FROM one'), 30, '1'],
  ['EXCEPTs', nest('', 'FROM one', ' EXCEPT SELECT 2'), 30, '1'],
  ['mixed set operations', nest('', 'FROM one', ' UNION SELECT 2 EXCEPT SELECT 2'), 15, '1'],
  ['joins', (depth) => `SELECT count(*) FROM ${times(depth, (i) => `one t${i}`)}`, 64, '1'],
  [
    'grouping sets',
    (depth) => `FROM one GROUP BY ${nest('GROUPING SETS (', 'k', ')')(depth)}`,
    490,
    '1',
  ],
];

describe.each(NESTINGS)('nested %s', (_, write, depth, answer) => {
  test(`work ${depth} deep`, async () => {
    expect(await cluster.rows(write(depth))).toEqual([[answer]]);
  });

  test.each([600, 20_000])('are refused %i deep', async (tooDeep) => {
    await expect(cluster.rows(write(tooDeep))).rejects.toMatchObject({ sqlState: '54000' });
  });
});

test.each([
  ['characters', `SELECT '${'x'.repeat(2 ** 24)}'`],
  ['columns', `SELECT ${times(10_001, () => 1)}`],
  ['lists in lists', value('[', 'k', ']')(65)],
  ['structs in structs', value('{a: ', 'k', '}')(65)],
  ['rows in rows', value('(1, ', 'k', ')')(20_000)],
  ['windows in windows', value('sum(k) OVER (ORDER BY ', 'k', ')')(20_000)],
  ['arrays of subqueries', value('ARRAY(SELECT ', '1', ')')(20_000)],
  ['copies by BETWEEN SYMMETRIC', value('(', 'true', ' BETWEEN SYMMETRIC true AND false)')(60)],
  ['copies by LIKE ANY', value('(', "'a'", " LIKE ANY (['a', 'b', 'c']))::text")(60)],
  ['sets of a cube', `SELECT 1 FROM one GROUP BY CUBE (${times(40, (i) => `k + ${i}`)})`],
  ['common tables', `WITH RECURSIVE ${times(20_000, (i) => `c${i} AS (FROM one)`)} SELECT 1`],
])('too many %s are refused', async (_, sql) => {
  await expect(cluster.rows(sql)).rejects.toMatchObject({
    sqlState: expect.stringMatching(/^54/),
    message: expect.stringMatching(/limit|more than/),
  });
});
