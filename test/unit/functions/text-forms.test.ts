import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import * as calendar from '../../../shared/types/calendar.ts';
import { compareDatums } from '../../../shared/types/compare.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { openOracle } from '../../harness/duckdb.ts';

const RUNS = { seed: 1970, numRuns: 500 };

describe('reading what was written gives the same value', () => {
  const exact = [
    types.BOOLEAN,
    types.BIGINT,
    types.DATE,
    types.TIMESTAMP,
    types.decimal(38, 38),
    types.decimal(9, 2),
  ];
  const interval = fc.record(
    { months: fc.integer(), days: fc.integer(), micros: fc.maxSafeInteger() },
    { noNullPrototype: true },
  );
  test.each([
    ...exact.map((type) => [type, fc.bigInt(rangeOfType(type))]),
    [types.DOUBLE, fc.double()],
    [types.REAL, fc.float()],
    [types.INTERVAL, interval],
  ])('%o', (type, values) => {
    const roundTrips = (value) => expect(parseDatum(formatDatum(value, type), type)).toEqual(value);
    fc.assert(
      fc.property(values, (value) => void roundTrips(value)),
      RUNS,
    );
  });
});

test('the calendar agrees with DuckDB on every day of an era, and on days far from it', async () => {
  const oracle = await openOracle({ threads: '1' });
  const rows = await oracle.rows(`
    SELECT n, year(d), month(d), day(d), dayofweek(d), day(last_day(d))
    FROM (SELECT range AS n FROM range(-30000, 117000) UNION ALL FROM range(-2e9::BIGINT, 2e9::BIGINT, 999983)),
      LATERAL (SELECT DATE '1970-01-01' + n::INTEGER AS d)`);
  oracle.close();
  const { yearOf, monthOf, dayOf, weekdayOf, daysInMonth, daysFromCivil } = calendar;
  const wrong = rows.filter((row) => {
    const [days, year, month, day, weekday, length] = row.map(Number);
    const isSplit = yearOf(days) === year && monthOf(days) === month && dayOf(days) === day;
    const isJoined = daysFromCivil(year, month, day) === days;
    return !(
      isSplit &&
      isJoined &&
      weekdayOf(days) === weekday &&
      daysInMonth(year, month) === length
    );
  });
  expect(rows.length).toBeGreaterThan(146_097);
  expect(wrong).toEqual([]);
});

test('a numeral of a million digits is refused or rounded, and quoted briefly', () => {
  const digits = '9'.repeat(1_000_000);
  expect(() => parseDatum(digits, types.BIGINT)).toThrow(/^value "9{100}\.\.\." is out of range/);
  expect(parseDatum(`0.${digits}`, types.decimal(3, 2))).toBe(100n);
  expect(parseDatum(`1e-${digits}`, types.decimal(3, 2))).toBe(0n);
});

test('a date that can be read in two ways is refused with an example', () => {
  expect(() => parseDatum('01/02/2003', types.DATE)).toThrow(
    expect.objectContaining({ sqlState: '22007', hint: "Write it like '2024-01-31'." }),
  );
});

describe('compareDatums', () => {
  test('orders text by its UTF-8 bytes', () => {
    const text = fc.string({
      unit: fc.constantFrom(...'aé\uFF5E\u{1F600}\u{1F601}'),
      maxLength: 3,
    });
    const agrees = (a, b) =>
      Math.sign(compareDatums(a, b)) === Buffer.from(a).compare(Buffer.from(b));
    fc.assert(fc.property(text, text, agrees), RUNS);
  });

  test('puts NaN last, and takes the two zeros as equal', () => {
    expect([Number.NaN, Infinity, -1].sort(compareDatums)).toEqual([-1, Infinity, Number.NaN]);
    expect([compareDatums(0, -0), compareDatums(Number.NaN, Number.NaN)]).toEqual([0, 0]);
  });

  test('orders intervals by length', () => {
    const order = (...texts) =>
      Math.sign(compareDatums(...texts.map((text) => parseDatum(text, types.INTERVAL))));
    expect(order('1 month', '720 hours')).toBe(0);
    expect(order('1 day -1 microsecond', '23:59:59.999999')).toBe(0);
    expect(order('1 year', '361 days')).toBe(-1);
  });
});

test('didYouMean offers the nearest name, if one is near', () => {
  const names = ['amount', 'Account', 'id'];
  expect(didYouMean('acount', names)).toBe('Did you mean "amount"?');
  expect(didYouMean('accuont', names)).toBe('Did you mean "Account"?');
  expect(didYouMean('xy', names)).toBeUndefined();
});
