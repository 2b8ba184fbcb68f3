import { expect, test } from 'vitest';
import { parameterListsOf } from '../../../leader/cli/bench/run-parameters.ts';
import { isComplete } from '../../../leader/cli/shell/prompt.ts';
import { addressOf } from '../../../leader/client/address.ts';
import { BIGINT, BOOLEAN, decimal, INTEGER } from '../../../shared/types/sql-type.ts';

test.each([
  ['SELECT 1;', true],
  ['SELECT 1; -- done', true],
  ['-- only a comment', true],
  ['SELECT 1', false],
  ['SELECT 1 -- ;', false],
  ["SELECT 'a;", false],
  ['SELECT 1; /* ;', false],
])('at the prompt, %j is complete: %s', (text, expected) => {
  expect(isComplete(text)).toBe(expected);
});

test("a leader's address", () => {
  expect(addressOf('grpc://localhost:1/')).toBe('localhost:1');
  expect(addressOf('grpc+tcp://[::1]:50051')).toBe('[::1]:50051');
  for (const url of ['localhost', 'localhost:0', 'localhost:65536', 'http://localhost:1']) {
    expect(() => addressOf(url)).toThrow(/not the address of a leader/);
  }
});

test('benchmark parameters are typed like literals', () => {
  const [[list]] = parameterListsOf('[[1, 3000000000, -0.05, true, "x", null]]', ['q.sql']);
  expect(list).toEqual([
    { value: 1n, type: INTEGER },
    { value: 3_000_000_000n, type: BIGINT },
    { value: -5n, type: decimal(3, 2) },
    { value: 1n, type: BOOLEAN },
    { value: 'x' },
    { value: null },
  ]);
});

test('benchmark parameters may be given by file', () => {
  const files = ['dir/a.sql', 'b.sql', 'constructor'];
  expect(parameterListsOf('{"a": [["1"], ["2"]], "b.sql": [["3"]]}', files)).toEqual([
    [[{ value: '1' }], [{ value: '2' }]],
    [[{ value: '3' }]],
    [[]],
  ]);
});

test.each([
  ['[1, 2]', /list of parameter lists/],
  ['[]', /list of parameter lists/],
  ['[[9007199254740993]]', /write it as a string/],
  ['[[[1]]]', /not a single value/],
  ['{"other": [[1]]}', /none of its keys/],
  ['[[1,]]', /JSON/],
])('benchmark parameters %s are refused', (json, message) => {
  expect(() => parameterListsOf(json, ['q.sql'])).toThrow(message);
});
