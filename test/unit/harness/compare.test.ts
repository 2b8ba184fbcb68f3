import { describe, expect, test } from 'vitest';
import { findDifference } from '../../harness/compare.ts';
import { orderKeys, withoutLimit } from '../../harness/ordering.ts';

const table = (text: string) => text.split(' ').map((row) => row.split(','));
const exact = (text: string) => ({ rows: table(text), floats: [false, false] });

describe('findDifference', () => {
  test('takes rows in any order, but each as often as it is expected', () => {
    expect(findDifference(table('2,b 1,a 1,a'), exact('1,a 1,a 2,b'))).toBeUndefined();
    expect(findDifference(table('2,b 2,b 1,a'), exact('1,a 1,a 2,b'))).toMatch(/not expected/);
    expect(findDifference(table('1,a'), exact('1,a 1,a'))).toMatch(/1 rows, not 2/);
    expect(findDifference(table('1'), exact('1,a'))).toMatch(/not expected/);
  });

  test.each([
    ['9007199254740993', '9007199254740992', false, false],
    ['1.50', '1.5', false, false],
    ['NULL', null, false, false],
    ['0.30000000000000004', '0.3', true, true],
    ['1e+100', '1e100', true, true],
    ['NaN', 'NaN', true, true],
    ['0.300001', '0.3', true, false],
    ['1e-300', '0', true, false],
    ['NaN', '1', true, false],
    ['Infinity', '1e308', true, false],
    [null, '0', true, false],
  ])('%s against %s, float: %s', (actual, expected, float, same) => {
    const difference = findDifference([[actual]], { rows: [[expected]], floats: [float] });
    expect(difference === undefined).toBe(same);
  });

  test('checks the order of keys, and leaves ties free', () => {
    const expected = exact('1,a 1,b 2,c');
    expect(findDifference(table('1,b 1,a 2,c'), expected, { keys: [0] })).toBeUndefined();
    expect(findDifference(table('1,a 2,c 1,b'), expected, { keys: [0] })).toMatch(/out of order/);
  });

  test('lets a limit keep any rows of the tie that it cuts', () => {
    const expected = exact('0,z 1,a 2,b 2,c 3,d');
    const ordering = { keys: [0], offset: 1, limit: 2 };
    expect(findDifference(table('1,a 2,c'), expected, ordering)).toBeUndefined();
    expect(findDifference(table('1,a 3,d'), expected, ordering)).toMatch(/out of order/);
    expect(findDifference(table('1,a 2,d'), expected, ordering)).toMatch(/not expected/);
  });
});

test.each([
  ['SELECT a, b FROM t ORDER BY b DESC NULLS LAST, 1 LIMIT 3', [1, 0]],
  ['SELECT a, b FROM t ORDER BY\n  b;', [1]],
  ['SELECT a, b FROM t ORDER BY f(b, c)', [0, 1]],
  ["SELECT a, 'ORDER BY a' AS b FROM (SELECT a FROM t ORDER BY a)", []],
])('orderKeys of %j', (sql, keys) => {
  expect(orderKeys(sql, ['a', 'b'])).toEqual(keys);
});

test('withoutLimit takes off only the outermost limit', () => {
  expect(withoutLimit('FROM t LIMIT 3 OFFSET 2;')).toEqual({ sql: 'FROM t ', limit: 3, offset: 2 });
  expect(withoutLimit('FROM (FROM t LIMIT 3)')).toEqual({ sql: 'FROM (FROM t LIMIT 3)' });
});
