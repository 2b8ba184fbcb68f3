import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTwins, type Twins } from './twins.ts';

const series = (rows: number) => `FROM generate_series(1, ${rows}) t(i)`;
/** Each side has keys that the other lacks, repeats and NULLs. `other` is no DISTKEY. */
const keyed = (type: string, rows: number, step: number) =>
  `SELECT nullif(i * ${step} % 1500 - 500, 7 * ${step})::${type} AS k, i % 1700 AS other, i AS v
   ${series(rows)}`;
const totals = (from: string) =>
  `SELECT count(*), count(x.k), count(y.k), sum(x.v), sum(y.v) FROM ${from}`;
const LOCAL = { joins: ['DS_DIST_NONE'], exchanges: false };

let db: Twins;

beforeAll(async () => {
  db = await startTwins();
  await db.create('large', 'DISTKEY (k)', keyed('INTEGER', 4000, 2));
  await db.create('wide', 'DISTKEY (k)', keyed('BIGINT', 3000, 3));
  await db.create('even', 'DISTSTYLE EVEN', keyed('BIGINT', 3000, 3));
  await db.create('copied', 'DISTSTYLE ALL', keyed('SMALLINT', 600, 5));
});
afterAll(() => db.stop());

describe('tables with one DISTKEY, INTEGER and BIGINT,', () => {
  test.each(['INNER', 'LEFT', 'RIGHT', 'FULL'])('meet in place for a %s JOIN', async (kind) => {
    expect(await db.verified(totals(`large x ${kind} JOIN wide y ON x.k = y.k`))).toMatchObject(
      LOCAL,
    );
  });

  test.each([
    'SELECT count(*) FROM large x WHERE EXISTS (SELECT 1 FROM wide y WHERE y.k = x.k)',
    'SELECT count(*) FROM large x WHERE NOT EXISTS (SELECT 1 FROM wide y WHERE y.k = x.k)',
    totals('large x JOIN wide y ON x.other = y.other AND x.k = y.k'),
    totals('large x JOIN wide y ON x.k IS NOT DISTINCT FROM y.k'),
    totals('large x JOIN (SELECT k, max(v) AS v FROM wide GROUP BY k) y ON x.k = y.k'),
    'SELECT y.k, count(*) FROM large x JOIN wide y ON x.k = y.k GROUP BY y.k',
  ])('meet in place for %s', async (sql) => {
    expect(await db.verified(sql)).toMatchObject(LOCAL);
  });

  test('group in place, if the key is among those of the group', async () => {
    const groupBy = (keys: string) =>
      db.verified(`SELECT ${keys}, count(*), sum(v) FROM large GROUP BY ${keys}`);
    expect((await groupBy('k')).exchanges).toBe(false);
    expect((await groupBy('other, k')).exchanges).toBe(false);
    expect((await groupBy('other')).exchanges).toBe(true);
  });

  test.each([
    'SELECT y.k, count(*) FROM large x LEFT JOIN wide y ON x.k = y.k GROUP BY y.k',
    'SELECT x.k, count(*) FROM large x FULL JOIN wide y ON x.k = y.k GROUP BY x.k',
    'SELECT count(*) FROM large WHERE k NOT IN (SELECT k FROM wide)',
    'SELECT k IN (SELECT k FROM wide), count(*) FROM large GROUP BY 1',
  ])('gather the NULLs of all nodes for %s', async (sql) => {
    expect((await db.verified(sql)).exchanges).toBe(true);
  });
});

describe('keys of other types', () => {
  const moment = "TIMESTAMP '1969-12-20 00:00:00' + n * INTERVAL '1 day'";
  const number = 'n * 0.25';

  async function join(left: string, right: string) {
    const rows = (step: number) => `(SELECT nullif(i * ${step}, 6) - 40 AS n, i ${series(60)}) s`;
    await db.create('x', 'DISTKEY (k)', `SELECT ${left} AS k, i AS v FROM ${rows(2)}`);
    await db.create('y', 'DISTKEY (k)', `SELECT ${right} AS k, i AS v FROM ${rows(3)}`);
    return db.verified(totals('x FULL JOIN y ON x.k = y.k'));
  }

  test.each([
    ["('é' || n)::VARCHAR(8)", "'é' || n"],
    [`(${number})::DECIMAL(6,2)`, `(${number})::DECIMAL(30,2)`],
    [`(${moment})::DATE`, `(${moment})::DATE`],
    [moment, moment],
    ['n * 9007199254740993', 'n * 9007199254740993'],
  ])('%s meets %s in place', async (left, right) => {
    expect(await join(left, right)).toMatchObject(LOCAL);
  });

  test.each([
    [`(${number})::DECIMAL(6,2)`, `(${number})::DECIMAL(9,3)`],
    ['n', 'n::DECIMAL(9,0)'],
    [`(${moment})::DATE`, moment],
    ['n::DOUBLE', 'n::DOUBLE'],
  ])('%s and %s lie apart, so rows move', async (left, right) => {
    expect((await join(left, right)).exchanges).toBe(true);
  });
});

describe('a DISTSTYLE ALL table', () => {
  const exists = (word: string, outer: string, inner: string) =>
    `SELECT count(*), sum(v) FROM ${outer} x WHERE ${word} (SELECT 1 FROM ${inner} y WHERE y.k = x.k)`;

  test.each([
    totals('even x JOIN copied y ON x.k = y.k'),
    totals('large x LEFT JOIN copied y ON x.other = y.k AND y.v > 9'),
    totals('(SELECT * FROM large WHERE v < 99) x LEFT JOIN copied y ON x.other = y.k'),
    totals('copied x JOIN copied y ON x.k = y.other'),
    totals('large x JOIN copied y ON x.k > y.v + 900'),
    exists('EXISTS', 'large', 'copied'),
    exists('NOT EXISTS', 'large', 'copied'),
    'SELECT x.k, count(*) FROM large x JOIN copied y ON x.other = y.k GROUP BY x.k',
  ])('is joined on each node for %s', async (sql) => {
    expect(await db.verified(sql)).toMatchObject({ joins: ['DS_DIST_ALL_NONE'], exchanges: false });
  });

  test.each([
    totals('copied x LEFT JOIN large y ON x.k = y.k'),
    totals('copied x FULL JOIN even y ON x.k = y.k'),
    totals('copied x LEFT JOIN (SELECT * FROM large WHERE v < 99) y ON x.k = y.k'),
    totals('copied x LEFT JOIN copied y ON x.k = y.other'),
    exists('EXISTS', 'copied', 'large'),
    exists('NOT EXISTS', 'copied', 'large'),
    'SELECT count(*) FROM (SELECT k FROM copied UNION ALL SELECT k FROM large) u JOIN copied USING (k)',
  ])('gives each of its own rows once for %s', async (sql) => {
    await db.verified(sql);
  });
});

test.each([
  ['DS_DIST_INNER', 'large x FULL JOIN even y ON x.k = y.k'],
  ['DS_DIST_INNER', 'large x JOIN wide y ON x.k = y.other + 1'],
  ['DS_DIST_OUTER', 'large x FULL JOIN wide y ON x.other = y.k'],
  ['DS_DIST_OUTER', 'large x JOIN wide y ON nullif(x.other, 3) IS NOT DISTINCT FROM y.k'],
  ['DS_DIST_BOTH', 'large x FULL JOIN wide y ON x.other = y.other'],
])('%s moves rows for %s', async (name, from) => {
  expect(await db.verified(totals(from))).toMatchObject({ joins: [name], exchanges: true });
});

test.each([
  ["a filter's", 'SELECT v FROM large WHERE k = 100'],
  ["a join's", totals('large x JOIN even y ON x.k = y.k AND y.v = 200')],
])('%s key leaves other buckets unread', async (_, sql) => {
  expect((await db.verified(sql)).figures('TabletCount')).toEqual([1]);
});

test('ALTER DISTKEY moves the rows, and a changed key moves its row', async () => {
  await db.create('moved', 'DISTKEY (other)', keyed('INTEGER', 3000, 3));
  const join = () => db.verified(totals('large x FULL JOIN moved y ON x.k = y.k'));
  expect((await join()).exchanges).toBe(true);
  await db.rows('ALTER TABLE moved ALTER DISTKEY k');
  expect(await join()).toMatchObject(LOCAL);
  await db.onBoth('UPDATE moved SET k = nullif(k + 1, 5) WHERE v % 3 = 0');
  await db.onBoth('ALTER TABLE moved ALTER COLUMN k TYPE BIGINT');
  expect(await join()).toMatchObject(LOCAL);
});

test('the same files serve any number of nodes', async () => {
  const locations = () => db.rows('SELECT metadata_location FROM svv_table_info ORDER BY 1');
  const before = await locations();
  for (const nodes of [2, 1]) {
    await db.restart(nodes);
    expect(await db.verified(totals('large x FULL JOIN wide y ON x.k = y.k'))).toMatchObject(LOCAL);
    await db.verified(totals('large x FULL JOIN even y ON x.k = y.k'));
    await db.verified(totals('large x JOIN copied y ON x.k = y.k'));
  }
  expect(await locations()).toEqual(before);
});
