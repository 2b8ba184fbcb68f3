import { expect, test } from 'vitest';
import { evaluateSql } from './evaluate-sql.ts';

test.each([
  ["dateadd(month, 18, '2008-02-28')", '2009-08-28 00:00:00'],
  ["dateadd(m, 30, '2008-02-28')", '2008-02-28 00:30:00'],
  ["dateadd(month, 1, '2008-04-30')", '2008-05-30 00:00:00'],
  ["dateadd(month, 12, '2016-02-29')", '2017-02-28 00:00:00'],
  ["dateadd(year, 1, '2016-02-29')", '2017-03-01 00:00:00'],
  ["datediff(week, '2009-01-01', '2009-12-31')", '52'],
  ["datediff(hour, '2009-01-01 8:30:00', '2009-01-01 10:00:00')", '2'],
  ["months_between('1969-01-18', '1969-03-18')", '-2'],
  ["round(months_between('2008-12-25 15:00', '2008-01-21 19:30'), 2)", '11.12'],
  ["round(months_between('2008-12-01 19:30', '2008-01-03 15:00'), 2)", '10.94'],
  ["next_day('2014-08-20', 'Tuesday')", '2014-08-26'],
  ["next_day(TIMESTAMP '2008-01-01 05:54:44', 'Tue')", '2008-01-08'],
  ["convert_timezone('EST', 'PST', '20080305 12:25:29')", '2008-03-05 09:25:29'],
  ["convert_timezone('America/New_York', '2013-02-01 08:00:00')", '2013-02-01 03:00:00'],
  ["convert_timezone('America/New_York', '2013-06-01 08:00:00')", '2013-06-01 04:00:00'],
  ["convert_timezone('GMT', 'NEWZONE +2', '2014-05-17 12:00:00')", '2014-05-17 10:00:00'],
  ["convert_timezone('GMT', 'NEWZONE-2:15', '2014-05-17 12:00:00')", '2014-05-17 14:15:00'],
  ["convert_timezone('GMT', 'America/Los_Angeles+2', '2014-05-17 12:00')", '2014-05-17 10:00:00'],
  ["date_part(week, TIMESTAMP '20220502 04:05:06.789')", '18'],
  ["date_part(sec, TIMESTAMP '2009-09-21 11:10:03.189717')", '3.189717'],
])("an example of Redshift's manual: %s", (sql, expected) => {
  expect(evaluateSql(sql)).toBe(expected);
});

test.each([
  ["add_months('2008-04-30', 1)", '2008-05-31 00:00:00'],
  ["add_months(TIMESTAMP '2024-03-30 10:00', -1)", '2024-02-29 10:00:00'],
  ["months_between('2014-09-30 10:00', '2014-08-31')", '1'],
  ["dateadd(minute, -5, TIME '00:02')", '23:57:00'],
  ["dateadd(day, 1, '2024-02-28'::text)", '2024-02-29 00:00:00'],
  ["dateadd(day, NULL, DATE '2024-02-28')", null],
  ["dateadd(cents, 1, DATE '0044-03-15 BC')", '0057-03-15 00:00:00'],
  ["dateadd(microsec, 9007199254740993, '1970-01-01')", '2255-06-05 23:47:34.740993'],
  ["dateadd(year, 9223372036854775807, DATE '2024-01-01')", 'error 22008'],
  ["dateadd(month, -9223372036854775807, DATE '2024-01-01')", 'error 22008'],
  ["dateadd(epoch, 1, DATE '2024-01-01')", 'error 22023'],
  ["datediff(us, '1970-01-01', '2255-06-05 23:47:34.740993')", '9007199254740993'],
  ["datediff(year, '2023-12-31 23:59', '2024-01-01')", '1'],
  ["datediff(week, '2024-01-06', '2024-01-07')", '1'],
  ["datediff(week, '2024-01-07', '2024-01-13')", '0'],
  ["datediff(century, '2000-12-31', '2001-01-01')", '1'],
  ["datediff(year, '0001-12-31 BC', '0001-01-01')", '1'],
  ["datediff(min, TIME '10:00:59', '09:59:59')", '-1'],
  ["TIMESTAMP '2024-03-01 10:00' - 1", '2024-02-29 10:00:00'],
  ["date_part(dw, DATE '2024-01-07')", '0'],
  ["date_part(yearday, DATE '2024-12-31')", '366'],
  ["trunc(TIMESTAMP '1969-12-31 23:59:59')", '1969-12-31'],
  ["next_day('2014-08-20', 'S')", 'error 22007'],
  ["to_date(20010631, 'YYYYMMDD', false)", '2001-07-01'],
  ["to_date('20010631', 'YYYYMMDD', true)", 'error 22008'],
  ["convert_timezone('ABC5DEF', '2024-01-01')", 'error 0A000'],
])('a case of the rules that it states: %s', (sql, expected) => {
  expect(evaluateSql(sql)).toBe(expected);
});

test.each([
  ["dateadd(day, 1, TIMESTAMPTZ '2024-03-09 12:00')", '2024-03-10 12:00:00-04'],
  ["dateadd(hour, 24, TIMESTAMPTZ '2024-03-09 12:00')", '2024-03-10 13:00:00-04'],
  ["datediff(hour, TIMESTAMPTZ '2024-03-10', '2024-03-11')", '23'],
  ["datediff(day, TIMESTAMPTZ '2024-03-10 01:00', TIMESTAMPTZ '2024-03-10 23:00')", '0'],
  ["last_day(TIMESTAMPTZ '2024-03-01 02:00+00')", '2024-02-29'],
])("in New York's zone: %s", (sql, expected) => {
  expect(evaluateSql(sql, 'America/New_York')).toBe(expected);
});
