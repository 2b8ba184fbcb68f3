import { describe, expect, test } from 'vitest';
import { bind } from '../../../leader/bind/binder.ts';
import { visitPlan } from '../../../leader/bind/walk-nested.ts';
import { Ids } from '../../../leader/plan/plan.ts';
import { Names } from '../../../leader/session/names.ts';
import { parse } from '../../../leader/sql/parser.ts';
import * as types from '../../../shared/types/sql-type.ts';

const FILES = new Map([
  ['a', { k: types.INTEGER, price: types.decimal(10, 2), Name: types.VARCHAR }],
  ['b', { k: types.BIGINT, day: types.DATE }],
  ['cased', { id: types.INTEGER, ID: types.DATE, Up: types.INTEGER, UP: types.DATE }],
]);

const EMPTY = { all: () => [] };

const catalog = {
  relation: () => undefined,
  missing: (table, others) =>
    new Names({ catalog: EMPTY }, []).missing(table, 'table or view', others),
  source: ({ path }) => ({
    columns: Object.entries(FILES.get(path)).map(([name, type]) => ({ name, type })),
  }),
};

function bound(sql) {
  const { statement, parameterCount } = parse(sql);
  const parameters = Array(parameterCount).fill({ value: null, pending: true });
  return bind(statement, { catalog, ids: new Ids(), parameters });
}

function columns(sql) {
  return bound(sql)
    .query.output.map(({ name, type }) => `${name} ${types.typeName(type)}`)
    .join(', ');
}

/** The plan nodes and expressions of one kind, at any depth. */
function nodes(sql, kind) {
  const found = [];
  const collect = (node) => node.kind === kind && found.push(node);
  visitPlan(bound(sql).query.plan, { plan: collect, expr: collect });
  return found;
}

function failure(sql) {
  try {
    bound(sql);
  } catch (error) {
    return error;
  }
  throw new Error('it bound');
}

const repeated = (count, part, separator) =>
  Array.from({ length: count }, (_, index) => part(index)).join(separator);

test.each([
  ['2147483647', 'INTEGER'],
  ['-2147483648', 'INTEGER'],
  ['2147483648', 'BIGINT'],
  ['-9223372036854775808', 'BIGINT'],
  ['9223372036854775808', 'DECIMAL(19,0)'],
  ['12.50', 'DECIMAL(4,2)'],
  ['1e3', 'DOUBLE'],
  ['9'.repeat(39), 'DOUBLE'],
  ["'a'", 'VARCHAR'],
])('%s is a %s', (text, type) => {
  expect(columns(`SELECT ${text} x`)).toBe(`x ${type}`);
});

test.each([
  ["SELECT NAME, a.K FROM 'a'", 'Name VARCHAR, k INTEGER'],
  ['SELECT 1 AS Ab, 1 AS "Ab"', 'ab INTEGER, Ab INTEGER'],
  [`SELECT Id, "ID", "Up" FROM 'cased'`, 'id INTEGER, ID DATE, Up INTEGER'],
  ["SELECT count(*), max(k)::text, 1 + 1 FROM 'a'", 'count BIGINT, max VARCHAR, ?column? INTEGER'],
  ["SELECT 1::bigint, DATE '2020-01-01'", 'int8 BIGINT, date DATE'],
  ['SELECT CASE WHEN true THEN 1 END, EXISTS (SELECT 1)', 'case INTEGER, exists BOOLEAN'],
  ['SELECT (SELECT 1 AS one), nullif(1, 2.5)', 'one INTEGER, nullif INTEGER'],
  ["FROM 'b' JOIN 'a' USING (k)", 'k BIGINT, day DATE, price DECIMAL(10,2), Name VARCHAR'],
  ["SELECT a.k, b.* FROM 'a' NATURAL FULL JOIN 'b'", 'k INTEGER, k BIGINT, day DATE'],
  ["FROM 'b' ANTI JOIN 'a' USING (k)", 'k BIGINT, day DATE'],
  ["VALUES (1, NULL), (2.5, 'x')", 'column1 DECIMAL(11,1), column2 VARCHAR'],
  ["SELECT NULL x UNION ALL SELECT '2020-01-01' UNION SELECT day FROM 'b'", 'x DATE'],
  ["WITH t(x) AS (FROM 'b') FROM t", 'x BIGINT, day DATE'],
  [
    'SELECT t, t.generate_series FROM generate_series(1, 2) t',
    't INTEGER, generate_series INTEGER',
  ],
  ['FROM range(3) t(i)', 'i BIGINT'],
  ["FROM unnest([1], ['a']) WITH ORDINALITY", 'unnest INTEGER, unnest VARCHAR, ordinality BIGINT'],
  ['SELECT generate_series(1, 2), range(2)', 'generate_series INTEGER, range BIGINT[]'],
  ['SELECT lag(1, 1, 0.5) OVER (), [1]', 'lag DECIMAL(11,1), array INTEGER[]'],
  ["FROM generate_series(DATE '2020-01-01', '2020-02-01', '1 day') d", 'd TIMESTAMP'],
  ["SELECT price::numeric FROM 'a'", 'price DECIMAL(10,2)'],
  ['SELECT __proto__ FROM (SELECT 1 AS __proto__)', '__proto__ INTEGER'],
])('%s gives %s', (sql, expected) => {
  expect(columns(sql)).toBe(expected);
});

// The ‸ marks where the error must point.
test.each([
  ["SELECT ‸prize FROM 'a'", '42703', 'Did you mean "price"?'],
  ["SELECT ‸order.k FROM 'a'", '42601'],
  ["SELECT ‸item.k FROM 'a' items", '42P01', 'Did you mean "items"?'],
  ['WITH sales AS (SELECT 1) FROM ‸sails', '42P01', 'Did you mean "sales"?'],
  ['SELECT ‸constructor', '42703'],
  ["SELECT ‸k FROM 'a', 'b'", '42702', 'It could be "a.k" or "b.k".'],
  ["SELECT ‸up FROM 'cased'", '42702'],
  ["SELECT k x, price x FROM 'a' ORDER BY ‸x", '42702'],
  ["FROM 'a' t, 'b' ‸t", '42712'],
  ["FROM 'a', (SELECT ‸a.k) t", '42P01'],
  ["FROM 'a' ‸RIGHT JOIN LATERAL (SELECT a.k) t ON true", '42P10'],
  ["FROM 'a' JOIN 'b' USING (‸day)", '42703'],
  ["FROM 'b' t(x, y, ‸z)", '42P10'],
  ["SELECT k + ‸price FROM 'a' GROUP BY k", '42803'],
  ["SELECT (SELECT ‸price) FROM 'a' GROUP BY k", '42803'],
  ["SELECT ‸k, (SELECT max(price)) FROM 'a'", '42803'],
  ["SELECT ‸k + sum(price) FROM 'a' GROUP BY ALL", '42803'],
  ["SELECT ‸sum(max(k)) FROM 'a'", '42803'],
  ["FROM 'a' WHERE ‸sum(k) > 1", '42803', 'Use HAVING to filter groups.'],
  ["SELECT sum(k) FROM 'a' GROUP BY ‸1", '42803'],
  ["SELECT DISTINCT k FROM 'a' ORDER BY ‸price", '42P10'],
  ['SELECT 1 ORDER BY ‸2', '42P10'],
  ["FROM 'a' WHERE ‸k", '42804'],
  ["SELECT k ‸= day FROM 'b'", '42883'],
  ["SELECT day‸::boolean FROM 'b'", '42846'],
  ["SELECT ‸DATE 'soon'", '22007'],
  ['SELECT ‸abs(DISTINCT 1)', '42809'],
  ['SELECT 1 IN (‸SELECT 1, 2)', '42601'],
  ['SELECT 1 UNION ‸SELECT 1, 2', '42601'],
  ['VALUES (1), (‸1, 2)', '42601'],
  ['SELECT 1 LIMIT ‸-1', '2201W'],
  ['FROM ‸generate_series(1, 2, 0)', '22023'],
  ["SELECT ‸rank() OVER () r FROM 'a' WHERE r = 1", '42P20', 'Use QUALIFY to filter by them.'],
  ["SELECT sum(k) OVER (ROWS ‸-1 PRECEDING) FROM 'a'", '22013'],
  ["SELECT grouping(‸price) FROM 'a' GROUP BY k", '42803'],
  ["SELECT unnest([k]) FROM 'a' GROUP BY ‸max(k)", '42803'],
  ["SELECT unnest([max(k)]) FROM 'a' GROUP BY ‸1", '42803'],
  ['WITH unused AS (SELECT ‸nope) SELECT 1', '42703'],
])('%s fails with %s', (marked, sqlState, hint) => {
  const error = failure(marked.replace('‸', ''));
  expect([error.sqlState, error.offset]).toEqual([sqlState, marked.indexOf('‸')]);
  if (hint) expect(error.hint).toBe(hint);
});

test('a frame offset can be a parameter', () => {
  const sql =
    "SELECT sum(k) OVER (ORDER BY day RANGE $1 PRECEDING), sum(k) OVER (ROWS $2 PRECEDING) FROM 'b'";
  expect(bound(sql).parameterTypes()).toEqual([types.INTERVAL, types.BIGINT]);
});

test('parameters take the types of their places', () => {
  const sql = `SELECT $7 FROM 'b', (VALUES ($5), (1.5::float8)) v
    WHERE day > $1 AND k IN ($2, 3) AND $3 AND EXISTS (FROM 'a' WHERE name LIKE $6) LIMIT $4`;
  const kinds = bound(sql)
    .parameterTypes()
    .map((type) => type?.kind);
  expect(kinds).toEqual(['date', 'bigint', 'boolean', 'bigint', 'double', 'varchar', undefined]);
});

describe('a common table', () => {
  test.each([
    ['used once is inlined', "WITH t AS (FROM 'a') FROM t", 0, 1],
    ['used twice is shared', "WITH t AS (FROM 'a') FROM t, t u", 1, 1],
    [
      'read only by an unused one is dropped',
      "WITH t AS (FROM 'a'), u AS (FROM t, t v) SELECT 1",
      0,
      0,
    ],
    [
      'that is correlated is inlined',
      "SELECT (WITH t AS (FROM 'a' WHERE price = b.k) SELECT 1 FROM t, t u) FROM 'b'",
      0,
      3,
    ],
  ])('%s', (_, sql, shares, scans) => {
    expect([nodes(sql, 'share').length, nodes(sql, 'scan').length]).toEqual([shares, scans]);
  });
});

test('a join is lateral only if it reads its left side', () => {
  expect(nodes("FROM 'a', LATERAL (SELECT k) t", 'join')[0].lateral).toBe(true);
  expect(nodes("FROM 'a', LATERAL (SELECT 1) t", 'join')[0].lateral).toBe(false);
});

test('equal aggregates are computed once', () => {
  const [{ calls }] = nodes("SELECT sum(k), avg(k) FROM 'a' HAVING count(k) > 1", 'aggregate');
  expect(calls.map(({ name }) => name)).toEqual(['sum', 'count']);
});

test('each copy of a subquery has columns of its own', () => {
  const [first, second] = nodes("SELECT (SELECT max(k) FROM 'a') BETWEEN 1 AND 2", 'scan');
  expect(first.columns[0].id).not.toBe(second.columns[0].id);
});

test.each([
  "SELECT avg((SELECT max(k) FROM 'a'))",
  "SELECT avg(1) FILTER (WHERE EXISTS (FROM 'a'))",
  "SELECT count(*) OVER (ORDER BY (SELECT max(k) FROM 'a') RANGE 1 PRECEDING)",
  "SELECT count(DISTINCT price) FROM 'a' GROUP BY CUBE (k, name)",
])('%s reads its table once', (sql) => {
  expect(nodes(sql, 'scan')).toHaveLength(1);
});

test('calls over one partition and order share a node, whatever their frames', () => {
  const sql = `SELECT rank() OVER w, avg(k) OVER (w ROWS 1 PRECEDING), sum(k) OVER (),
    lag(k) OVER (PARTITION BY name, k + 1 ORDER BY price) FROM 'a'
    WINDOW w AS (PARTITION BY k + 1, name ORDER BY price)`;
  expect(nodes(sql, 'window').map(({ calls }) => calls.map(({ name }) => name))).toEqual([
    ['sum'],
    ['rank', 'sum', 'count', 'lag'],
  ]);
});

test.each([
  ["FROM 'a', unnest([k])", 0],
  ["FROM 'a' LEFT JOIN generate_series(1, k) ON true", 0],
  ["FROM 'a' LEFT JOIN unnest([k]) u ON u > 1", 1],
])('%s needs %i joins', (sql, joins) => {
  expect(nodes(sql, 'join')).toHaveLength(joins);
});

test('a query mentions the columns that it names, and not those that it passes along', () => {
  const sql = "SELECT rank() OVER (PARTITION BY k ORDER BY -price) FROM 'a'";
  const { query, mentioned } = bound(sql);
  const names = [];
  visitPlan(query.plan, {
    plan: ({ kind, columns }) =>
      kind === 'scan' && names.push(...columns.filter(({ id }) => mentioned.has(id))),
  });
  expect(names.map(({ name }) => name)).toEqual(['k', 'price']);
});

test.each([
  ["SELECT CASE floor(random() * 3) WHEN 0 THEN 'a' WHEN 1 THEN 'b' END FROM 'a'", 1],
  ["FROM 'a' WHERE random() BETWEEN 0.1 AND 0.2", 1],
  ["SELECT nullif(random(), 0) FROM 'a' GROUP BY k", 1],
  ["SELECT nullif(random(), 0), count(*) FROM 'a' GROUP BY 1", 1],
  ['SELECT nullif(random(), 0), nullif(random(), 0)', 2],
  ["SELECT stddev(random()) s, s + 1 FROM 'a'", 1],
  ["SELECT rank() OVER (ORDER BY random()) r FROM 'a' QUALIFY r = 1", 1],
])('%s draws %i for each row', (sql, draws) => {
  expect(nodes(sql, 'call').filter(({ name }) => name === 'random')).toHaveLength(draws);
});

test('an IN list keeps only what its operand could equal', () => {
  expect(nodes("SELECT k IN (1, NULL, 5000000000) FROM 'a'", 'in')[0].list).toEqual([1n, null]);
});

test('a series by months steps from each value to the next', () => {
  const sql = "FROM generate_series(DATE '2024-01-31', DATE '2024-04-01', INTERVAL 1 MONTH)";
  const days = nodes(sql, 'values')[0].rows.map(([micros]) => new Date(Number(micros / 1000n)));
  expect(days).toEqual(['2024-01-31', '2024-02-29', '2024-03-29'].map((day) => new Date(day)));
});

describe('long input stays flat', () => {
  test.each([
    ['in', 'list', 50_000, (n) => `FROM 'a' WHERE price IN (${repeated(n, String, ',')})`],
    ['or', 'args', 10_000, (n) => `FROM 'a' WHERE ${repeated(n, (i) => `k = ${i}`, ' OR ')}`],
    ['union', 'inputs', 2_000, (n) => repeated(n, (i) => `SELECT ${i}`, ' UNION ALL ')],
    ['values', 'rows', 20_000, (n) => `VALUES ${repeated(n, (i) => `(${i}, 'x')`, ',')}`],
    ['project', 'items', 1_000, (n) => `SELECT ${repeated(n, (i) => `k + ${i}`, ',')} FROM 'a'`],
  ])('%s', (kind, parts, count, sql) => {
    expect(nodes(sql(count), kind)[0][parts]).toHaveLength(count);
  });
});

test.each([
  ['a chain of additions', `SELECT ${repeated(50_000, String, '+')}`],
  ['aliases that double', `SELECT 1 a0, ${repeated(40, (i) => `a${i} + a${i} a${i + 1}`, ',')}`],
  ['a wide CUBE', `SELECT 1 FROM 'a' GROUP BY CUBE (${repeated(1_000, () => 'k', ',')})`],
  ['a chain of joins', `FROM ${repeated(5_000, () => "'a'", ',')}`],
  ['nested NULLIFs', `SELECT ${'nullif('.repeat(40)}1${', 2)'.repeat(40)}`],
  ['nested BETWEENs', `SELECT ${'('.repeat(40)}true${' BETWEEN false AND true)'.repeat(40)}`],
  [
    'nested simple CASEs',
    `SELECT ${'CASE '.repeat(40)}1${' WHEN 1 THEN 2 WHEN 2 THEN 1 END'.repeat(40)}`,
  ],
])('%s past the limit is refused', (_, sql) => {
  expect(failure(sql).sqlState).toBe('54000');
});
