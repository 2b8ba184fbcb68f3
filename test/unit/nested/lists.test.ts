import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { openOracle } from '../../harness/duckdb.ts';
import { answer, expectSame } from './expressions.ts';

const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

test('constructors', () =>
  expectSame(oracle, [
    '[]',
    '[NULL]',
    '[1, NULL, 2.50]',
    "ARRAY[DATE '2024-02-29', '1969-12-31']",
    '[9223372036854775807, -9223372036854775807, 0]',
    "[['a'], [], NULL, [NULL]]",
    "{'a': NULL, 'b': [1.5::DOUBLE], 'c': {'d': true}}",
    "map(['a', 'b'], [1, NULL])",
    "MAP {1: 'x', 2: 'y'}[2]",
    "map_keys(MAP {'a': [1], 'b': []})",
    "map_values(MAP {'a': [1], 'b': NULL})",
    "map_contains(MAP {'a': NULL}, 'a')",
    "cardinality(MAP {'a': 1, 'b': 2})",
    "struct_extract({'a': 1, 'b': 'x'}, 'b')",
    'coalesce(NULL::VARCHAR[], [])',
    "['a'] = []",
    '[]::DATE[]',
    "CASE WHEN true THEN [] ELSE [DATE '2020-01-01'] END",
    ['array(1, 2)', '[1, 2]'],
    [`'{a,"b c",NULL}'::VARCHAR[]`, "['a', 'b c', NULL]"],
  ]));

test('slices', () => {
  const ends = [-9, -4, -1, 0, 1, 2, 4, 9];
  const slices = ends.flatMap((from) => ends.map((to) => `[1, NULL, 3, 4][${from}:${to}]`));
  return expectSame(oracle, [...slices, "['a', 'b', 'c'][2:]", "['a', 'b', 'c'][:2]"]);
});

test('series', () =>
  expectSame(oracle, [
    'range(4)',
    'range(5, 5)',
    'range(10, 0, -3)',
    'range(9223372036854775805, 9223372036854775807)',
    'len(range(1, 11, 3))',
    "list_reverse(range(DATE '2024-01-31', DATE '2024-04-29', INTERVAL 1 MONTH))",
    "range(TIMESTAMP '2024-01-01', TIMESTAMP '2024-01-02', INTERVAL 8 HOUR)",
  ]));

test('searching, joining and ordering', () =>
  expectSame(oracle, [
    'len([1, NULL])',
    'array_length([[1, 2]], 1)',
    'list_contains([1, NULL, 3], 3.0)',
    'contains([1, NULL], 2)',
    'list_contains([1, NULL], NULL)',
    "list_contains([], 'a')",
    "list_position(['ab', 'a', NULL], 'a')",
    'list_position([1, NULL], NULL)',
    'list_position([1], 2)',
    '[1, 2, 3] @> [3, 1]',
    '[1, 4] <@ [1, 2]',
    '[1, NULL] && [NULL, 2]',
    '[1] || [2.5, NULL]',
    "list_concat(['a'], NULL, [], ['b'])",
    'list_append([1], NULL)',
    'list_append(NULL::INTEGER[], 1)',
    'list_append([[1]], [2])',
    "list_prepend('a', ['b'])",
    ["['a'] || 'b'", "['a', 'b']"],
    ['0 || [1]', '[0, 1]'],
    "list_sort(['abcdefgh', NULL, 'abcdefg', '', 'é', 'abcdefga'])",
    "list_sort([2, NULL, -300, 70000], 'DESC')",
    "list_sort([2, NULL, 1], 'desc', 'nulls last')",
    "list_sort(['nan'::DOUBLE, 1, '-inf'])[2]::INTEGER",
    'list_sort(list_distinct([3, NULL, 1, 3, 1]))',
    'flatten([[1], NULL, [], [NULL, 2]])',
    "array_to_string([1, NULL, 3], ', ')",
    "array_to_string(['', 'a'], '-')",
  ]));

test('long lists with many ties and common prefixes', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'a', 'aaaaa', 'é', 'b'), maxLength: 6 });
  const item = fc.option(
    text.map((each) => `"${each}"`),
    { nil: 'NULL' },
  );
  const lists = fc.sample(fc.array(item, { minLength: 300, maxLength: 400 }), {
    seed: 3,
    numRuns: 3,
  });
  const texts = lists.map((items) => `'[${items}]'::VARCHAR[]`);
  return expectSame(
    oracle,
    texts.flatMap((list) => [`list_sort(${list})`, `len(list_distinct(${list}))`]),
  );
});

test.each([
  ["array_to_string([1, NULL, 3], ',', '*')", '1,*,3'],
  ['[1] || NULL::INTEGER[]', '[1]'],
  ['[1, NULL] @> [NULL::INTEGER]', 'false'],
  ['list_distinct([3, NULL, 1, 3])', '[3, 1]'],
  ['array_remove([1, NULL, 2, NULL], NULL)', '[1, 2]'],
  ["array_remove(['a', NULL, 'ab'], 'a')", '[NULL, ab]'],
  ['range(1, 5, 0)', 'error 22023'],
  ['range(10000001)', 'error 54000'],
  ['map([1, 1], [2, 3])', 'error 22023'],
  ['map([1, NULL], [2, 3])', 'error 22023'],
  ['map([1], [2, 3])', 'error 22023'],
  ["[1, DATE '2020-01-01']", 'error 42804'],
  ["{'a': 1, 'A': 2}", 'error 42701'],
  ["list_sort([1], 'up')", 'error 22023'],
  ['array_length([[1]], 2)', 'error 0A000'],
  ['list_append(1, 2)', 'error 42883'],
  ['element_at([1])', 'error 42883'],
])('%s is %s', (sql, expected) => expect(answer(sql)).toBe(expected));
