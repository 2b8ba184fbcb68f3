import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { castTo } from '../../../leader/functions/coerce.ts';
import { canFail } from '../../../leader/functions/properties.ts';
import { Miss } from '../../../shared/errors/miss.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { call, evaluateByGuess, outcome, typed, unknown } from './evaluate.ts';
import * as some from './values.ts';

const SAMPLES = 40;
const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

function sqlOf({ text, type }) {
  return `CAST(${text === null ? 'NULL' : `'${text}'`} AS ${types.typeName(type)})`;
}

/** Whether two results are the same value. DuckDB's errors have no SQLSTATE, and come as NULL. */
function agrees(ours, theirs, isFloat) {
  if (ours === null || ours.startsWith('error')) return theirs === null;
  if (!isFloat || theirs === null) return ours === theirs;
  const [a, b] = [Number(ours), Number(theirs)];
  return ours === theirs || Math.abs(a - b) <= Math.abs(b) * 1e-15;
}

function guessedOutcome(build, otherwise) {
  try {
    return outcome(build, evaluateByGuess);
  } catch (error) {
    if (error instanceof Miss) return otherwise;
    throw error;
  }
}

/**
 * Runs each sample three ways, which must all give DuckDB's answer: proved from the values' own
 * ranges, wide as if nothing were known, and on a guess that doubles are enough.
 */
async function compare(sql, build, ...generators) {
  const samples = fc.sample(fc.tuple(...generators), { seed: 20_240_229, numRuns: SAMPLES });
  const texts = samples.map((args) => sql(...args.map(sqlOf)));
  const { rows, floats } = await oracle.query(`SELECT ${texts.map((text) => `TRY(${text})`)}`);
  for (const [index, args] of samples.entries()) {
    const operands = args.map(({ text, type }) => typed(text, type));
    const [known, expected] = [() => build(...operands), rows[0][index]];
    const proved = outcome(known);
    const label = `${texts[index]}: ${proved}, against ${expected}`;
    expect(agrees(proved, expected, floats[index]), label).toBe(true);
    expect(
      outcome(() => build(...operands.map(unknown))),
      label,
    ).toBe(proved);
    if (types.isExact(known().type)) expect(guessedOutcome(known, proved), label).toBe(proved);
    if (proved?.startsWith('error')) expect(canFail(known()), label).toBe(true);
  }
}

const operator = (name, ...generators) =>
  compare(
    (a, b) => (b ? `${a} ${name} ${b}` : `${name} ${a}`),
    (...args) => call(name, ...args),
    ...generators,
  );

const fn = (name, ...generators) =>
  compare(
    (...args) => `${name}(${args})`,
    (...args) => call(name, ...args),
    ...generators,
  );

const cast = (generator, type) =>
  compare(
    (value) => `CAST(${value} AS ${types.typeName(type)})`,
    (value) => castTo(value, type),
    generator,
  );

const where = (generator, holds) => generator.filter(({ text }) => holds(Number(text)));
const ofKind = (generator, ...names) =>
  generator.filter(({ type }) => names.includes(types.typeName(type)));

// Where DuckDB gives Infinity or NaN and PostgreSQL an error, see postgres-meaning.test.ts.
const moderate = where(
  some.double,
  (value) => value === 0 || Math.abs(Math.log10(Math.abs(value))) < 30,
);
const nonZero = (generator) => where(generator, (value) => value !== 0);
const positive = where(moderate, (value) => value > 0);
const exact = fc.oneof(some.integer, some.decimal);
const roomyDecimal = ofKind(some.decimal, 'DECIMAL(19,6)', 'DECIMAL(30,10)');

describe('arithmetic', () => {
  test.each(['+', '-', '*', '/'])('%s on integers and floats', async (name) => {
    await operator(name, some.integer, some.integer);
    await operator(name, moderate, nonZero(moderate));
    await operator(name, some.integer, nonZero(moderate));
  });

  test.each(['+', '-', '*'])('%s on decimals', async (name) => {
    await operator(name, roomyDecimal, fc.oneof(roomyDecimal, some.integer));
  });

  test('remainders, negation and powers', async () => {
    await operator(
      '%',
      some.integer,
      where(some.integer, (value) => value !== -1),
    );
    await operator('%', roomyDecimal, fc.oneof(roomyDecimal, some.integer));
    await operator('%', moderate, nonZero(moderate));
    await operator('/', some.decimal, nonZero(exact));
    await operator('-', fc.oneof(exact, some.double, some.interval));
    await operator('^', positive, some.small);
  });

  test.each(['abs', 'sign', 'floor', 'ceil', 'trunc'])('%s', async (name) => {
    await fn(name, some.decimal);
    await fn(name, some.double);
  });

  test.each(['round', 'trunc'])('%s to so many places', async (name) => {
    await fn(name, ofKind(some.decimal, 'DECIMAL(15,2)', 'DECIMAL(30,10)'));
    await fn(
      name,
      where(moderate, (value) => Math.abs(value) < 1e12),
      some.small,
    );
  });

  test('roots, logarithms and exponentials', async () => {
    await fn('sqrt', positive);
    await fn('ln', positive);
    await fn(
      'exp',
      where(some.double, (value) => value < 700),
    );
  });

  test.each(['greatest', 'least'])('%s', async (name) => {
    for (const values of [some.integer, roomyDecimal, some.double, some.text, some.timestamp]) {
      await fn(name, some.orNull(values), some.orNull(values), some.orNull(values));
    }
  });
});

describe('conditionals and bits', () => {
  test('if, ifnull and typeof', async () => {
    const number = some.orNull(some.integer);
    await fn('if', some.orNull(some.boolean), number, number);
    await fn('ifnull', number, number);
    await fn('typeof', fc.oneof(exact, some.double, some.text, some.date));
  });

  test.each(['isnan', 'isinf', 'isfinite'])('%s', (name) => fn(name, some.double));

  test('bits and common factors', async () => {
    await operator('&', some.integer, some.integer);
    await fn('bit_count', some.integer);
    await fn(
      'lcm',
      some.bigint,
      where(some.small, (value) => value > 0),
    );
    await fn('log2', positive);
  });
});

describe('dates and times', () => {
  const recent = (generator) => generator.filter(({ text }) => text >= '1100' && text[4] === '-');

  test.each(['+', '-'])('%s', async (name) => {
    await operator(name, recent(some.date), some.small);
    await operator(name, recent(some.date), some.interval);
    await operator(name, recent(some.timestamp), some.interval);
    await operator(name, some.interval, some.interval);
  });

  test('differences', async () => {
    await operator('-', some.date, some.date);
    await operator('-', some.timestamp, some.timestamp);
  });

  const CLOCK = ['hour', 'minute', 'second', 'millisecond', 'microsecond'];
  const CALENDAR = ['year', 'quarter', 'month', 'day', 'decade', 'century', 'millennium'];

  test.each([...CLOCK, ...CALENDAR, 'epoch'])('%s', (name) =>
    fn(name, fc.oneof(some.date, some.timestamp, some.interval)),
  );

  test.each(['dow', 'isodow', 'doy', 'week', 'isoyear'])('the field %s', (field) =>
    compare(
      (value) => `date_part('${field}', ${value})`,
      (value) => call('date_part', field, value),
      fc.oneof(some.date, some.timestamp),
    ),
  );

  test.each([...CLOCK, 'day', 'week', 'month', 'quarter', 'year'])('date_trunc to a %s', (unit) =>
    compare(
      (value) => `date_trunc('${unit}', ${value})::TIMESTAMP`,
      (value) => call('date_trunc', unit, value),
      fc.oneof(some.date, some.timestamp),
    ),
  );

  test('times, zones and nanoseconds', async () => {
    // DuckDB rounds nanoseconds before it takes a field.
    const wholeMicros = some.nanos.map((v) => ({
      ...v,
      text: v.text.replace(/(\.\d{6})\d+/, '$1'),
    }));
    for (const name of ['year', 'day']) await fn(name, fc.oneof(some.zoned, wholeMicros));
    for (const name of ['hour', 'microsecond']) {
      await fn(name, fc.oneof(some.zoned, wholeMicros, some.time));
    }
    await operator('+', fc.oneof(some.time, some.nanos), some.interval);
    await operator('-', some.time, some.interval);
    await cast(some.nanos, types.TIMESTAMP);
    await cast(fc.oneof(some.date, some.timestamp), types.TIMESTAMP_NS);
    await cast(fc.oneof(some.nanos, some.time), types.VARCHAR);
  });
});

describe('text', () => {
  test.each(['length', 'lower', 'upper', 'trim', 'ltrim', 'rtrim'])('%s', (name) =>
    fn(name, some.orNull(some.text)),
  );

  test.each(['trim', 'ltrim', 'rtrim', 'strpos', 'starts_with', 'contains'])('%s of two', (name) =>
    fn(name, some.text, some.shortText),
  );

  test.each(['left', 'right', 'repeat'])('%s', (name) => fn(name, some.text, some.small));

  test('substring and replace', async () => {
    const count = where(some.small, (value) => value >= 0);
    await fn('substring', some.text, count);
    await fn('substring', some.text, count, count);
    await fn('replace', some.text, some.shortText, some.shortText);
  });

  test.each(['ends_with', 'instr'])('%s', (name) => fn(name, some.text, some.shortText));

  test.each(['md5', 'sha1', 'sha256'])('%s', (name) => fn(name, some.text));

  const asText = (name, ...generators) =>
    compare(
      (...args) => `${name}(${args})::VARCHAR`,
      (...args) => castTo(call(name, ...args), types.VARCHAR),
      ...generators,
    );

  test('string_split', () => asText('string_split', some.text, some.shortText));

  test.each(['regexp_matches', 'regexp_full_match', 'regexp_extract', 'regexp_extract_all'])(
    '%s',
    (name) => {
      const patterns = fc.constantFrom('a|aa', '.*', '(?i)b+', '\\w*', '\\bZ', '(a)|(.)$', '\\pL+');
      return asText(
        name,
        some.text,
        patterns.map((text) => ({ text, type: types.VARCHAR })),
      );
    },
  );

  test('joining', async () => {
    const anything = some.orNull(fc.oneof(some.text, some.integer, some.date, some.boolean));
    await operator('||', some.orNull(some.text), anything);
    await fn('concat', anything, anything, anything);
  });

  test.each([
    ['like', '\\'],
    ['like', '#'],
    ['ilike', '!'],
  ])('%s with the escape %s', (name, mark) =>
    compare(
      (text, pattern) => `${text} ${name} ${pattern} ESCAPE '${mark}'`,
      (text, pattern) => call(name, text, pattern, mark),
      some.textOf('aaAж%_\\', 3),
      some.textOf(['a', 'Ж', '%', '%', '%', '_', `${mark}%`, `${mark}_`, mark + mark], 4),
    ),
  );
});

describe('casts', () => {
  const INTEGERS = [types.SMALLINT, types.INTEGER, types.BIGINT];
  const asText = (generator) => generator.map(({ text }) => ({ text, type: types.VARCHAR }));
  const named = (list) => list.map((type) => [types.typeName(type), type]);

  test.each(named([...INTEGERS, ...some.DECIMAL_TYPES, types.DOUBLE, types.BOOLEAN]))(
    'from exact numbers to %s',
    (_, type) => cast(fc.oneof(exact, exact, exact, some.boolean), type),
  );

  test.each(named([...INTEGERS, types.BOOLEAN]))('from floats to %s', (_, type) =>
    cast(fc.oneof(some.double, some.real), type),
  );

  test.each(named(INTEGERS))('from text to %s', (_, type) => cast(asText(some.integer), type));

  test.each(named([...some.DECIMAL_TYPES, types.DOUBLE]))('from text to %s', (_, type) =>
    cast(asText(exact), type),
  );

  test('among dates, timestamps and text', async () => {
    const points = fc.oneof(some.date, some.timestamp);
    for (const type of [types.DATE, types.TIMESTAMP])
      await cast(fc.oneof(points, asText(points)), type);
    await cast(fc.oneof(points, some.integer, some.decimal, some.boolean), types.VARCHAR);
    await cast(asText(some.interval), types.INTERVAL);
  });
});
