import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withCaret } from '../../../leader/sql/errors.ts';
import { parse } from '../../../leader/sql/parser.ts';
import { shape } from './shape.ts';

function failure(sql) {
  try {
    parse(sql);
  } catch (error) {
    return withCaret(error, sql);
  }
  throw new Error('it parsed');
}

describe("precedence is PostgreSQL's", () => {
  test.each([
    ['a OR b AND c', 'a OR (b AND c)'],
    ['NOT a AND b', '(NOT a) AND b'],
    ['NOT a IS NULL', 'NOT (a IS NULL)'],
    ['a = b IS NULL', '(a = b) IS NULL'],
    ['a IS NULL = b', '(a IS NULL) = b'],
    ['a IS DISTINCT FROM b = c', 'a IS DISTINCT FROM (b = c)'],
    ['a = b LIKE c', 'a = (b LIKE c)'],
    ['a NOT IN (b) = c', '(NOT (a IN (b))) = c'],
    ['a BETWEEN b AND c AND d', '(a BETWEEN b AND c) AND d'],
    ['a LIKE b || c ESCAPE d', 'a LIKE (b || c) ESCAPE d'],
    ['a || b + c', 'a || (b + c)'],
    ['a - b - c', '(a - b) - c'],
    ['a + b * c % d', 'a + ((b * c) % d)'],
    ['a * b ^ c ^ d', 'a * ((b ^ c) ^ d)'],
    ['-a ^ b', '(-a) ^ b'],
    ['-1::text', '-(1::text)'],
    ['a = NOT b', 'a = (NOT b)'],
  ])('%s', (bare, grouped) => {
    expect(shape(`SELECT ${bare}`)).toEqual(shape(`SELECT ${grouped}`));
  });

  test('grouping shows in the tree', () => {
    expect(shape('SELECT a - b - c')).not.toEqual(shape('SELECT a - (b - c)'));
  });

  test.each(['a < b < c', 'a = b = c', 'a LIKE b LIKE c'])('%s does not associate', (text) => {
    expect(failure(`SELECT ${text}`).sqlState).toBe('42601');
  });
});

test.each([
  ["FROM 'x.parquet'", "SELECT * FROM 'x.parquet'"],
  ['FROM t SELECT a WHERE b', 'SELECT a FROM t WHERE b;'],
  ['SELECT a b, FROM t u', 'select A as B from T as U'],
  ["SELECT INTERVAL '90' day (3)", "SELECT '90 day'::interval"],
  ['SELECT INTERVAL 3 MONTH', "SELECT INTERVAL '3 month'"],
  ["SELECT DATE '2020-01-01'", "SELECT CAST('2020-01-01' AS date)"],
  ["SELECT double precision '1'", "SELECT '1'::float8"],
  ['SELECT a::timestamp without time zone', 'SELECT a::datetime'],
  ['SELECT substring(a FOR 2)', 'SELECT substring(a, 1, 2)'],
  ["SELECT trim(LEADING 'x' FROM a)", "SELECT ltrim(a, 'x')"],
  ['SELECT a IN ((SELECT 1) UNION SELECT 2)', 'SELECT a = SOME (SELECT 1 UNION SELECT 2)'],
  ['SELECT ((SELECT 1) LIMIT 1)', 'SELECT (SELECT 1 LIMIT 1)'],
  ['FROM ((SELECT 1) UNION (SELECT 2)) t', 'FROM (SELECT 1 UNION SELECT 2) t'],
  ['FROM a JOIN b JOIN c ON x ON y', 'FROM a JOIN (b JOIN c ON x) ON y'],
  ['FROM a, b JOIN c ON x', 'FROM a CROSS JOIN (b JOIN c ON x)'],
  ['FROM t OFFSET 2 ROWS FETCH FIRST ROW ONLY', 'FROM t LIMIT 1 OFFSET 2'],
  ['FROM t ORDER BY a, b DESC', 'FROM t ORDER BY a ASC NULLS LAST, b DESC NULLS FIRST'],
  ["FROM f(['a'], x = 1)", "FROM f(ARRAY['a'], x := 1)"],
  ['SELECT TOP 3 a FROM t ORDER BY a', 'SELECT a FROM t ORDER BY a LIMIT 3'],
  ['SELECT TOP 3 * FROM t UNION TABLE u', '(FROM t LIMIT 3) UNION FROM u'],
  ['SELECT top, a minus, b over FROM t minus', 'SELECT "top", a "minus", b "over" FROM t "minus"'],
  [
    'SELECT a FROM t MINUS (SELECT b MINUS SELECT c)',
    'SELECT a FROM t EXCEPT (SELECT b EXCEPT SELECT c)',
  ],
  ['SELECT lag(a IGNORE NULLS) OVER w', 'SELECT lag(a) IGNORE NULLS OVER (w)'],
  [
    'SELECT f(a) RESPECT NULLS OVER (ROWS 1 PRECEDING EXCLUDE NO OTHERS)',
    'SELECT f(a) OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)',
  ],
  ['SELECT APPROXIMATE count(DISTINCT a)', 'SELECT count(DISTINCT a)'],
  [
    'SELECT dateadd(day, 1, d), date_part(unit, d)',
    `SELECT dateadd('day', 1, d), date_part("unit", d)`,
  ],
  ['SELECT a[:2], a[2:]', 'SELECT list_slice(a, 1, 2), list_slice(a, 2, -1)'],
  ['SELECT struct_pack(a := 1, b)', "SELECT {'a': 1, b: b}"],
  ['SELECT CONVERT(super, a), ROW(a, b)', 'SELECT a::varchar, (a, b)'],
  ['SELECT overlay(a PLACING b FROM 1 FOR 2)', 'SELECT overlay(a, b, 1, 2)'],
  ['SELECT (a, b) OVERLAPS (c, d)', 'SELECT overlaps(a, b, c, d)'],
  ['SELECT a BETWEEN SYMMETRIC b AND c', 'SELECT a BETWEEN b AND c OR a BETWEEN c AND b'],
  ['SELECT a NOT LIKE ANY (ARRAY[b, c])', 'SELECT a NOT LIKE b OR a NOT LIKE c'],
  ['SELECT a#b, 1#b FROM #t', 'SELECT a # b, 1 # b FROM "#t"'],
  ['SELECT * EXCLUDE a FROM t', 'SELECT * EXCLUDE (a) FROM t'],
  ['SELECT array(a, b), array((a, b)), MAP {a: b}', 'SELECT [a, b], [(a, b)], map([a], [b])'],
  ['SELECT (a, b) IS NOT NULL', 'SELECT a IS NOT NULL AND b IS NOT NULL'],
  [
    "SELECT varchar(2) 'a', N'a', INTERVAL 1 QUARTER FROM ONLY t",
    "SELECT 'a'::pg_catalog.varchar(2), 'a', INTERVAL '1 quarter' FROM t",
  ],
  ["SET TIME ZONE 'UTC'", "SET timezone = 'UTC'"],
  ['SELECT lag(f(a) IGNORE NULLS) OVER w', 'SELECT lag(f(a)) IGNORE NULLS OVER w'],
  ['SELECT make_interval(1, days => 3)', 'SELECT make_interval(1, 0, 0, 3, 0, 0, 0)'],
  ['SELECT ?, ?', 'SELECT $1, $2'],
  ['EXPLAIN ANALYZE SELECT 1', 'EXPLAIN (ANALYZE) (SELECT 1)'],
  ['SET a TO DEFAULT', 'RESET a'],
  [' -- nothing', ';'],
])('%s means %s', (left, right) => {
  expect(shape(left)).toEqual(shape(right));
});

test('words that are not reserved can name columns', () => {
  const { items } = shape('SELECT date, interval, year, text, values, exists, t.order FROM t').body;
  expect(new Set(items.map((item) => item.value.kind))).toEqual(new Set(['column']));
});

test.each([
  ['GRANT SELECT (a) ON t TO u', 'a privilege on columns'],
  ['CREATE TABLE t (a int CHECK (a > 0))', 'CHECK'],
  ['CREATE MATERIALIZED VIEW v AS SELECT 1', 'CREATE MATERIALIZED VIEW'],
  ['SELECT current_time', 'CURRENT_TIME'],
  ['SELECT a::timetz', 'TIMETZ'],
])('%s is refused by name', (sql, feature) => {
  expect(failure(sql)).toMatchObject({
    sqlState: '0A000',
    message: expect.stringContaining(feature),
  });
});

test('what other engines have is refused by name', () => {
  const lines = readFileSync(new URL('unsupported.txt', import.meta.url), 'utf8').trim();
  for (const [feature, sql] of lines.split('\n').map((line) => line.split(' ← '))) {
    const { sqlState, message } = failure(sql);
    expect([sqlState, message.split(/,? is not supported/)[0]], sql).toEqual(['0A000', feature]);
  }
});

test.each([
  'SELECT a b c FROM t',
  'SELECT a FROM t WHERE',
  'SELECT a FROM t GROUP a',
  'SELECT a FROM t WHERE a = NOT',
  'SELECT pivot, start, FROM t t t',
  'CREATE TABLE t (a int b int)',
])('%s is a mistake, not a missing feature', (sql) => {
  expect(failure(sql).sqlState).toBe('42601');
});

describe('an error points into the text', () => {
  test('past a byte order mark, CRLF and tabs', () => {
    expect(failure("\uFEFFSELECT a\r\n\tFROM t WHERE '😀' = = 1\r\nLIMIT 1").message).toBe(
      [
        'syntax error at or near "=" (line 2, column 21)',
        "LINE 2:  FROM t WHERE '😀' = = 1",
        `${' '.repeat(28)}^`,
      ].join('\n'),
    );
  });

  test('just after the last token, if the text ends early', () => {
    expect(failure('SELECT 1 +\n\n').message).toContain('at end of input (line 1, column 11)');
  });

  test('through a window on a long line', () => {
    const sql = `SELECT ${'a, '.repeat(500)}) ${'b, '.repeat(500)}`;
    const [first, line, caret] = failure(sql).message.split('\n');
    expect(first).toContain('column 1508');
    expect(line).toMatch(/^LINE 1: \.\.\..{80,100}\.\.\.$/);
    expect(line[caret.length - 1]).toBe(')');
  });

  test('and suggests the statement that was meant', () => {
    expect(failure('SELEC 1').hint).toBe('Did you mean "SELECT"?');
  });
});

test.each([
  ['parentheses', `SELECT ${'('.repeat(100_000)}`],
  ['NOT', `SELECT ${'NOT '.repeat(100_000)}`],
  ['subqueries', 'FROM ('.repeat(100_000)],
  ['parentheses in FROM', `FROM ${'('.repeat(100_000)}`],
  ['joins', `FROM a ${'JOIN a '.repeat(100_000)}`],
  ['lists in a type', `SELECT a::int${'[]'.repeat(65)}`],
  ['structs in a type', `SELECT a::${'struct(a '.repeat(100_000)}`],
  ['characters', ' '.repeat(17 * 2 ** 20)],
  ['parameters', 'SELECT $99999999999'],
])('too many %s are refused', (_, sql) => {
  expect(failure(sql).sqlState).toBe('54000');
});
