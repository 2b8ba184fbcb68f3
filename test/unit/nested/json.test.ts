import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { evaluateConstant } from '../../../leader/codegen/evaluate-constant.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { answer, boundExpression, expectSame } from './expressions.ts';

const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

const DOCUMENT = String.raw`' {"a": [1, {"b": null}, "x\ty \"q\" \\"], "\u0063": true, "d e": {"": -5}, "é": 18446744073709551615} '`;

test('paths', () => {
  const paths = ['a', 'c', 'é', 'A', '$.a[0]', '$.a[1].b', '$.a[-1]', '$.a[#-3]', '$.a[3]'];
  const more = ['$."d e"', '$.a.b', '$.c[0]', '$.a[-4]'];
  return expectSame(oracle, [
    ...[...paths, ...more].flatMap((path) => [
      `${DOCUMENT} -> '${path}'`,
      `json_extract_string(${DOCUMENT}, '${path}')`,
    ]),
    `json_extract(${DOCUMENT}, '/a/2')`,
    `${DOCUMENT} -> 'a' ->> 2`,
    `${DOCUMENT} -> 'a' -> -2`,
    String.raw`'"\ud83d\ude00\u00e9"' ->> '$'`,
    `json_keys(${DOCUMENT})`,
    `json_keys(${DOCUMENT}, '$.a')`,
    `json_array_length(${DOCUMENT}, '$.a')`,
    [`${DOCUMENT} #>> '{a,2}'`, `${DOCUMENT} ->> '$.a[2]'`],
    [`${DOCUMENT} #> ARRAY['a', '1']`, `${DOCUMENT} -> '$.a[1]'`],
    [`json_extract_path_text(${DOCUMENT}, 'd e', '')`, "'-5'"],
  ]);
});

test('random documents, whole and damaged', () => {
  const leaf = fc.oneof(fc.integer(), fc.boolean(), fc.constantFrom(null, '', 'a "b"\n', 'é\\'));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'ab'), tie('value')),
    ),
  }));
  const path = fc.array(fc.constantFrom('.a', '.b', '[0]', '[-1]'), { maxLength: 2 });
  const samples = fc.sample(fc.tuple(value, path, fc.nat()), { seed: 7, numRuns: 60 });
  const cases = samples.flatMap(([document, steps, cut]) => {
    const text = JSON.stringify(document, null, 1);
    return [
      `json_extract('${text}', '$${steps.join('')}')`,
      `json_valid('${text.slice(0, cut % text.length)}')`,
    ];
  });
  return expectSame(oracle, cases);
});

test('to_json', () =>
  expectSame(oracle, [
    `to_json('a "b"')`,
    'to_json(NULL::INTEGER)',
    'to_json(9007199254740993)',
    "to_json({'a': [1.5, NULL], 'b': DATE '2024-02-29', 'c': MAP {1: true}})",
  ]));

// From PostgreSQL 15, and from Redshift's manual for the functions that only it has.
test.each([
  [`'{"a": 1, "a": 2}' ->> 'a'`, '2'],
  [`'{"$ref": 1, "/a": 2}' ->> '$ref'`, '1'],
  [`'{"$ref": 1, "/a": 2}' ->> '/a'`, '2'],
  [`'[1.10, 123456789012345678901234567890]' ->> 1`, '123456789012345678901234567890'],
  [`'{"0": 1}' -> 0`, null],
  [`'{"a": 1}'::json #> ARRAY['a', NULL]`, null],
  [`json_typeof('[1]'::jsonb -> 0)`, 'number'],
  [`json_typeof('null')`, 'null'],
  [`json_array_length('{}')`, 'error 22023'],
  [`'{"a": 1} x' ->> 'a'`, 'error 22P02'],
  [`'{"a": 1, "b": [1,]}' ->> 'a'`, 'error 22P02'],
  [`'' -> 'a'`, 'error 22P02'],
  [String.raw`'["\ud83d"]' ->> 0`, 'error 22P02'],
  [`json_extract_path_text('{"a": 1', 'a', true)`, null],
  [`json_extract_path_text('{"a": 1', 'a', false)`, 'error 22P02'],
  [`json_extract_array_element_text('[7, "b"]', 1)`, 'b'],
  [`json_extract_array_element_text('[7, "b"]', -1)`, null],
  [`json_extract_array_element_text('[7,', 0, true)`, null],
  [`json_array_length('[7,', true)`, null],
  [`[is_valid_json('{}'), is_valid_json('[1]'), is_valid_json('{1: 2}')]`, '[true, false, false]'],
  [`[is_valid_json_array('[]'), is_valid_json_array('{}')]`, '[true, false]'],
  [`json_serialize(json_parse(' [1.10, "a b"] '))`, '[1.10,"a b"]'],
  [`'{}' -> '$.a[*]'`, 'error 0A000'],
  [`'{}' -> '$.a['`, 'error 22023'],
  [`json_valid(repeat('[', 64) || repeat(']', 64))`, 'true'],
  [`json_valid(repeat('[', 100000))`, 'error 54000'],
  [`repeat('[', 100000) -> ('$' || repeat('[0]', 100000))`, 'error 54000'],
  [`length(('["' || repeat('é', 9000) || '"]') ->> 0)`, '9000'],
])('%s is %s', (sql, expected) => expect(answer(sql)).toBe(expected));

test('an error says what is wrong, and where', () => {
  expect(() => evaluateConstant(boundExpression(`json_parse('{"é": 1')`))).toThrow(
    `invalid JSON: expected "," or "}", but found the end, at character 8 of '{"é": 1'`,
  );
});
