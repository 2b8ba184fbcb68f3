import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { typeName } from '../../../shared/types/sql-type.ts';
import { openOracle } from '../../harness/duckdb.ts';
import * as some from '../../unit/functions/values.ts';
import { evaluateSql, isSameAnswer } from './evaluate-sql.ts';

const SAMPLES = 20;
const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

const sqlOf = ({ text, type }) =>
  `CAST(${text === null ? 'NULL' : `'${text}'`} AS ${typeName(type)})`;
const recent = fc
  .date({ min: new Date('1960-01-01'), max: new Date('2040-01-01'), noInvalidDate: true })
  .map((date) => `TIMESTAMP '${date.toISOString().slice(0, -1)}'`);
const monthEnds = fc
  .tuple(fc.constantFrom('2024-01-31', '2024-02-29', '2023-02-28', '2024-04-30'), fc.nat(23))
  .map(([day, hour]) => `TIMESTAMP '${day} ${hour}:00:00'`);
const timestamp = fc.oneof(some.orNull(some.timestamp).map(sqlOf), recent, monthEnds);

/** DuckDB's errors have no SQLSTATE, and come as NULL. */
async function wrongAnswers(texts, theirTexts = texts) {
  const [row] = await oracle.rows(`SELECT ${theirTexts.map((text) => `TRY(${text})`)}`);
  return texts.flatMap((text, at) => {
    const ours = evaluateSql(text);
    const agrees = isSameAnswer(ours?.startsWith('error') ? null : ours, row[at]);
    return agrees ? [] : [`${text}: ${ours}, against ${row[at]}`];
  });
}

const samples = (...generators) =>
  fc.sample(fc.tuple(...generators), { seed: 20_240_229, numRuns: SAMPLES });

async function compare(sql, ...generators) {
  expect(await wrongAnswers(samples(...generators).map((args) => sql(...args)))).toEqual([]);
}

const UNITS =
  'microsecond millisecond second minute hour day week month quarter year decade century millennium';

test.each(UNITS.split(' '))('differences in the unit %s', async (unit) => {
  for (const name of ['date_diff', 'date_sub']) {
    await compare((from, to) => `${name}('${unit}', ${from}, ${to})`, timestamp, timestamp);
  }
});

test.each(['microsecond', 'second', 'hour', 'day', 'week', 'month', 'quarter'])(
  'dateadd of the unit %s adds an interval',
  async (unit) => {
    const pairs = samples(timestamp, fc.integer({ min: -100_000, max: 100_000 }));
    const ours = pairs.map(([value, count]) => `dateadd('${unit}', ${count}, ${value})`);
    const theirs = pairs.map(([value, count]) => `${value} + INTERVAL (${count}) ${unit}`);
    const isBc = (wrong) => wrong.includes('(BC)');
    expect((await wrongAnswers(ours, theirs)).filter((wrong) => !isBc(wrong))).toEqual([]);
  },
);

test.each(
  'epoch_ms epoch_us epoch_ns dayname monthname last_day yearweek era weekofyear'.split(' '),
)('%s', (name) => compare((value) => `${name}(${value})`, timestamp));

test.each(['epoch_ms', 'make_timestamp'])('%s of a count', (name) =>
  compare((count) => `${name}(${count})`, fc.bigInt({ min: -(2n ** 45n), max: 2n ** 60n })),
);

test.each(['15 minutes', '1 day', '2 weeks', '5 months'])('buckets of %s', async (width) => {
  const bucket = (...args) => `time_bucket(INTERVAL '${width}', ${args})`;
  await compare(bucket, recent);
  await compare(bucket, recent, monthEnds);
  await compare((value) => bucket(`CAST(${value} AS DATE)`), recent);
  await compare((value) => bucket(value, "INTERVAL '3 days 2 minutes'"), recent);
});

test('strftime', async () => {
  const format =
    '%a %A %b %B %c %d %-d %f %g %G %H %-H %I %-I %j %-j %m %-m %M %p %S %u %U %V %w %W %x %X %y %-y %Y %z %% é';
  await compare((value) => `strftime(${value}, '${format}')`, timestamp);
  await compare((value) => `strftime('%c.%n', ${value})`, some.nanos.map(sqlOf));
});

test.each([
  '%Y-%m-%d %H:%M:%S.%f',
  '%Y%m%d%H%M%S',
  '%A, %-d %B %y %I:%M %p',
  '%Y %j',
  '%G-%V-%u',
  '%Y %U %w',
  '%Y %W %w',
  '%b %d %X.%g',
])('strptime of what strftime wrote as %s', (format) =>
  compare((value) => `strptime(strftime(${value}, '${format}'), '${format}')`, recent),
);

test('strptime of odd and bad text', async () => {
  const days = [
    '2024-2-9',
    ' 2024-02-29 ',
    '2023-02-29',
    '2024-00-01',
    '2024-01-01x',
    '2024-01',
    '',
    '24-01-01',
    '2024/01/01',
  ];
  const texts = ['strptime', 'try_strptime'].flatMap((name) => [
    ...days.map((text) => `${name}('${text}', '%Y-%m-%d')`),
    ...['+05:30', '-0800', '+01', 'x'].map(
      (text) => `epoch(${name}('2024  10${text}', '%Y %H%z'))`,
    ),
    `epoch(${name}('2024-07-01 America/New_York', '%Y-%m-%d %Z'))`,
    `${name}(NULL, '%Y')`,
  ]);
  expect(await wrongAnswers(texts)).toEqual([]);
  expect(evaluateSql("try_strptime('2023-02-29', '%Y-%m-%d')")).toBeNull();
  expect(evaluateSql("strptime('2023-02-x', '%Y-%m-%d')")).toBe('error 22007');
  expect(evaluateSql("strftime(DATE '2024-01-01', '%Q')")).toBe('error 22023');
});
