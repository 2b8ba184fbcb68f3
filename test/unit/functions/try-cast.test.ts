// TRY_CAST is defined by CAST, whose own answers are checked against DuckDB and PostgreSQL.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { castTo } from '../../../leader/functions/coerce.ts';
import { canFail } from '../../../leader/functions/properties.ts';
import { tryCast } from '../../../leader/functions/scalar/try-cast.ts';
import { isCastable } from '../../../leader/functions/type-rules.ts';
import { Miss } from '../../../shared/errors/miss.ts';
import * as screens from '../../../shared/runtime/scalar/try-cast.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { call, column, evaluateByGuess, outcome, typed, unknown } from './evaluate.ts';
import * as some from './values.ts';

const TEXTS = [
  ...['', ' ', 'n/a', 'é', ' 12 ', '+7', '-32769', '1.5', '999.95', '1e3', '1e400', 'NaN', '-inf'],
  ...['9007199254740993', '9223372036854775808', '9999999999999.995', 'yes', 'o', 'epoch'],
  ...['infinity', 'today', '2024-02-29', '2023-02-29', '0000-00-00', '0005-02-29 BC', '01/02/2003'],
  ...[
    '8 Jan 1999',
    '8-Jan-1999',
    '2024-01-31 25:00',
    '2024-01-31T10:00:00Z',
    '9999-01-01',
    '13:45',
  ],
  ...['3 days', '[1, 2]', '[1, x]', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '0123456789abcdef'],
];
const NUMBERS = fc.oneof(some.integer, some.decimal, some.double, some.real);
const VALUES = [
  ...TEXTS.map((text) => ({ text, type: types.VARCHAR })),
  ...fc.sample(fc.oneof(NUMBERS, NUMBERS, some.date, some.timestamp), { seed: 5, numRuns: 40 }),
  { text: null, type: types.VARCHAR },
  { text: 'short', type: types.BLOB },
  { text: '[1, 40000]', type: { kind: 'list', element: types.INTEGER } },
].map(({ text, type }) => typed(text, type));

const TARGETS = [
  ...[
    types.BOOLEAN,
    types.SMALLINT,
    types.BIGINT,
    types.REAL,
    types.DOUBLE,
    types.UUID,
    types.BLOB,
  ],
  ...[types.decimal(4, 1), types.decimal(15, 2), types.decimal(16, 0), types.decimal(38, 30)],
  ...[types.DATE, types.TIME, types.TIMESTAMP, types.TIMESTAMP_NS, types.INTERVAL],
  { kind: 'list', element: types.SMALLINT },
];

function guessed(build, otherwise) {
  try {
    return outcome(build, evaluateByGuess);
  } catch (error) {
    if (error instanceof Miss) return otherwise;
    throw error;
  }
}

test.each(TARGETS.map((type) => [types.typeName(type), type]))(
  'to %s, it is NULL just where CAST fails',
  (_, type) => {
    for (const value of VALUES.filter((each) => isCastable(each.type, type))) {
      const cast = outcome(() => castTo(value, type));
      const expected = cast?.startsWith('error') ? null : cast;
      const [known, label] = [() => tryCast(value, type), `${outcome(() => value)}`];
      expect(outcome(known), label).toBe(expected);
      expect(
        outcome(() => tryCast(unknown(value), type)),
        label,
      ).toBe(expected);
      if (types.isExact(type)) expect(guessed(known, expected), label).toBe(expected);
    }
  },
);

test('it cannot fail, but its operand can', () => {
  expect(canFail(tryCast(column(types.VARCHAR), types.INTEGER))).toBe(false);
  expect(outcome(() => tryCast(call('/', 1, 0), types.SMALLINT))).toBe('error 22012');
});

test.each([
  [screens.mayBeInteger, ['', 'n/a', '1.5', '12 kg']],
  [screens.mayBeNumber, ['', '-', '1,5', '$3']],
  [screens.mayBeBoolean, ['', 'n/a']],
  [screens.mayBeMoment, ['', 'unknown', '0000-00-00', '2023-02-29', '01/02/2003']],
])('%o spares the usual bad text an exception', (screen, texts) => {
  expect(texts.filter((text) => screen(Buffer.from(text), 0, text.length))).toEqual([]);
});
