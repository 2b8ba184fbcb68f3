import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { castTo, coerceTo, makeAlike, unify } from '../../../leader/functions/coerce.ts';
import { canFail, isStrict, isVolatile } from '../../../leader/functions/properties.ts';
import { compare } from '../../../leader/plan/build-expr.ts';
import { rescale } from '../../../shared/types/decimal.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { call, column, outcome, specialize, typed, unknown, untyped } from './evaluate.ts';
import * as some from './values.ts';

const { BIGINT, DATE, DOUBLE, INTEGER, INTERVAL, REAL, SMALLINT, TIMESTAMP, VARCHAR, decimal } =
  types;
const MONEY = decimal(15, 2);
const parameter = (value) => ({ ...untyped(value), parameter: 0 });
const typeNames = (exprs) => exprs.map(({ type }) => types.typeName(type));
const failsWith = (sqlState, rest = {}) => expect.objectContaining({ sqlState, ...rest });

describe('result types', () => {
  test.each([
    ['+', SMALLINT, INTEGER, 'INTEGER'],
    ['-', INTEGER, MONEY, 'DECIMAL(16,2)'],
    ['*', MONEY, MONEY, 'DECIMAL(30,4)'],
    ['*', decimal(30, 4), MONEY, 'DECIMAL(38,6)'],
    ['/', BIGINT, INTEGER, 'BIGINT'],
    ['/', MONEY, INTEGER, 'DOUBLE'],
    ['*', REAL, REAL, 'REAL'],
    ['*', REAL, INTEGER, 'DOUBLE'],
    ['+', INTEGER, DATE, 'DATE'],
    ['+', INTERVAL, DATE, 'TIMESTAMP'],
    ['-', TIMESTAMP, DATE, 'INTERVAL'],
  ])('%s of %o and %o is %s', (name, a, b, expected) => {
    expect(typeNames([call(name, column(a), column(b))])).toEqual([expected]);
  });

  test('only a written number of places changes the scale', () => {
    const rounded = [1, parameter('1')].map((places) => call('round', column(MONEY), places));
    expect(rounded.map(({ type }) => type.scale)).toEqual([1, 2]);
  });
});

describe('untyped literals', () => {
  test('take the type of the other operand, and stay parameters', () => {
    const [, bound] = makeAlike([column(DATE), parameter('1970-01-02')]);
    expect(bound).toEqual({ kind: 'literal', value: 1n, type: DATE, parameter: 0 });
    expect(call('+', column(TIMESTAMP), parameter(null)).args[1].type).toEqual(INTERVAL);
    expect(call('like', column(VARCHAR), parameter('a%')).args[1].parameter).toBe(0);
  });

  test('keep their digits beside a decimal', () => {
    const equal = () => compare('=', ...makeAlike([typed('1.01', MONEY), untyped('1.005')]));
    expect(outcome(equal)).toBe('false');
  });

  test('are text among themselves', () => {
    expect(typeNames(unify([untyped('1'), untyped(null)], 'CASE'))).toEqual(['VARCHAR', 'VARCHAR']);
  });
});

describe('comparisons', () => {
  test('cast nothing when the scales agree', () => {
    const operands = [SMALLINT, BIGINT, decimal(38, 0)].map(column);
    expect(makeAlike(operands)).toEqual(operands);
  });

  test('of any two exact numbers are exact and never overflow', () => {
    const number = fc.oneof(some.integer, some.decimal).map(({ text, type }) => typed(text, type));
    const digits = ({ value, type }) => rescale(value, 38 - types.scaleOf(type));
    const isExact = fc.property(number, number, fc.boolean(), (a, b, hidden) => {
      const operands = makeAlike(hidden ? [a, b].map(unknown) : [a, b]);
      expect(outcome(() => compare('<', ...operands))).toBe(String(digits(a) < digits(b)));
      expect(outcome(() => compare('=', ...operands))).toBe(String(digits(a) === digits(b)));
    });
    fc.assert(isExact, { seed: 38, numRuns: 400 });
  });
});

describe('refusals', () => {
  test('name the types', () => {
    const [day, count] = [column(DATE), column(INTEGER)];
    expect(() => call('*', day, count)).toThrow('operator does not exist: DATE * INTEGER');
    expect(() => call('lower', count)).toThrow('function lower(INTEGER) does not exist');
    expect(() => unify([day, count], 'CASE')).toThrow(
      'CASE types DATE and INTEGER cannot be matched',
    );
    expect(() => makeAlike([column(VARCHAR), count])).toThrow(failsWith('42883'));
    expect(() => coerceTo(column(DOUBLE), INTEGER)).toThrow(failsWith('42804'));
    expect(() => castTo(day, INTEGER)).toThrow(failsWith('42846'));
  });

  test('suggest a name', () => {
    expect(() => call('lenght', 'a')).toThrow(
      failsWith('42883', { hint: 'Did you mean "length"?' }),
    );
    expect(() => call('date_part', 'yaer', column(DATE))).toThrow(
      failsWith('22023', { hint: 'Did you mean "year"?' }),
    );
  });

  test.each(['cast', 'saturate', 'start_of_year', '__proto__'])('%s is no function', (name) => {
    expect(() => call(name, column(DATE))).toThrow(failsWith('42883'));
  });

  test('come at once for text past the limit', () => {
    expect(outcome(() => call('repeat', 'ab', 2 ** 50))).toBe('error 54000');
    expect(outcome(() => call('repeat', '', 2 ** 50))).toBe('');
  });
});

describe('properties', () => {
  const [count, text, price] = [INTEGER, VARCHAR, MONEY].map(column);

  test.each([
    ['a sum of integers', call('+', count, count), true],
    ['a product of decimals with room', call('*', price, price), false],
    ['division by a column', call('/', count, count), true],
    ['division by 2', call('/', count, 2), false],
    ['division by -1', call('/', column(BIGINT), -1), true],
    ['LIKE with a literal', call('like', text, 'a%'), false],
    ['LIKE with a column', call('like', text, text), true],
    ['a substring of a given length', call('substring', text, 1, 2), false],
    ['a widening cast', castTo(count, MONEY), false],
    ['a narrowing cast, deep down', call('sign', castTo(count, SMALLINT)), true],
  ])('%s: canFail', (_, expr, expected) => {
    expect(canFail(expr)).toBe(expected);
  });

  test('greatest is not strict', () => {
    expect([call('greatest', count, count), call('abs', count)].map(isStrict)).toEqual([
      false,
      true,
    ]);
  });

  test('random is volatile, and differs between calls', () => {
    expect(isVolatile(call('abs', call('random')))).toBe(true);
    const draws = new Set(Array.from({ length: 20 }, () => Number(outcome(() => call('random')))));
    expect([...draws].filter((draw) => draw >= 0 && draw < 1)).toHaveLength(20);
  });

  test('a remainder or a field of a wide value is narrow', () => {
    const [id, time] = [typed('1', BIGINT), typed('epoch', TIMESTAMP)].map(unknown);
    expect(specialize(call('%', id, 10), false).range).toEqual({ min: -9n, max: 9n });
    expect(specialize(call('year', time), false).term.class).toBe('int32');
  });
});
