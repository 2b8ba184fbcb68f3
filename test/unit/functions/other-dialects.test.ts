// What no engine here can judge: Redshift's functions, by its manual, and Shoal's own refusals.

import { expect, test } from 'vitest';
import { canFail } from '../../../leader/functions/properties.ts';
import { FAMILIES } from '../../../leader/functions/registry.ts';
import { BLOB, decimal, VARCHAR } from '../../../shared/types/sql-type.ts';
import { call, column, outcome, typed } from './evaluate.ts';

test.each([
  ['nvl', [null, null, 3], '3'],
  ['nvl2', [null, 'set', 'unset'], 'unset'],
  ['decode', [2, 1, 'one', 2, 'two'], 'two'],
  ['decode', [3, 1, 'one', 2, 'two'], null],
  ['decode', [3, 1, 'one', 'many'], 'many'],
  ['decode', [null, 1, 'one', null, 'none', 'many'], 'none'],
  ['decode', [0, 0, -1, call('/', 1, 0)], '-1'],
  ['charindex', ['ж', 'éaж'], '3'],
  ['split_to_array', ['a,b'], '[a, b]'],
  ['regexp_replace', ['a1b2', '\\d'], 'ab'],
  ['regexp_replace', ['aAaA', 'a', '-', 2, 'i'], 'a---'],
  ['regexp_substr', ['k=1 m=2', '\\w=(\\d)', 1, 2, 'e'], '2'],
  ['regexp_instr', ['k=1 m=2', '\\w=(\\d)', 1, 2, 0, 'e'], '7'],
  // From FIPS 180.
  ['sha2', ['abc', 224], '23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7'],
  ['sha2', ['abc', 100], 'error 22023'],
  ['pg_typeof', [typed('1', decimal(3, 1))], 'numeric'],
  ['convert_from', [call('convert_to', 'é', 'utf8'), 'UTF8'], 'é'],
  ['convert_from', [typed('\\xFF', BLOB), 'UTF8'], 'error 22021'],
  ['substr', ['abc', '2'], 'bc'],
  ['chr', [0xd800], 'error 22023'],
  ['factorial', [34], 'error 22003'],
  ['lpad', ['a', 2 ** 40], 'error 54000'],
  ['format', ['%99999999999s', 'a'], 'error 54000'],
  ['to_char', [1, '9'.repeat(1001)], 'error 54000'],
  ['~', ['a', 'a'.repeat(10_001)], 'error 54000'],
  ['~', ['a', '[a-z]{1000}'.repeat(21)], 'error 54000'],
  ['~', [`${'a'.repeat(5000)}!`, '^(a+)+$'], 'false'],
  ['no_such_function', [1], 'error 42883'],
])('%# %s', (name, args, expected) => {
  expect(outcome(() => call(name, ...args))).toBe(expected);
});

test.each([
  ['~', ['a', '(a)\\1'], 'a back-reference'],
  ['regexp_extract', ['a', 'a(?!b)'], 'look-ahead'],
  ['regexp_count', ['a', '(?<=a)b'], 'look-behind'],
  ['regexp_matches', ['a', 'a', 'g'], 'a row for each match'],
  ['format', ['{}', 1], 'format with {}'],
  ['to_number', ['1', column(VARCHAR)], 'not written in the query'],
  ['convert_to', ['a', 'latin1'], "other than 'UTF8'"],
  ['substring', ['abc', '%#"b#"%', '#'], 'a SIMILAR pattern'],
  ['soundex', ['a'], 'function soundex'],
])('%s refuses by name', (name, args, feature) => {
  expect(() => call(name, ...args)).toThrow(feature);
  expect(outcome(() => call(name, ...args))).toBe('error 0A000');
});

test('a match cannot fail if its pattern is written, and right', () => {
  const text = column(VARCHAR);
  const calls = [call('~*', text, '^a'), call('similar_to', text, 'a%'), call('~', text, text)];
  expect(calls.map(canFail)).toEqual([false, false, true]);
});

test('random UUIDs are of version 4, and differ', () => {
  const [a, b] = [1, 2].map(() => outcome(() => call('gen_random_uuid')));
  expect(a).toMatch(/^.{14}4.{4}[89ab]/);
  expect(a).not.toBe(b);
});

test('no two functions have one name', () => {
  const names = [...FAMILIES.values()].flat().map(({ name }) => name);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
