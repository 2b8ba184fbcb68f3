import fc from 'fast-check';
import { formatDatum } from '../../../shared/types/format.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import * as types from '../../../shared/types/sql-type.ts';

// Generators of `{ text, type }`, with the edges of types and value classes well represented.

const EDGES = [0n, 1n, 5n, 15n, 25n, 50n, 150n, 2n ** 15n, 2n ** 31n, 2n ** 53n, 2n ** 63n].flatMap(
  (edge) => [edge - 1n, edge, edge + 1n, 1n - edge, -edge, -1n - edge],
);

const valuesOf = (type, texts) => texts.map((text) => ({ text, type }));

function exact(type, { min, max } = rangeOfType(type)) {
  const within = (value) => min <= value && value <= max;
  const ofAnySize = fc
    .tuple(fc.bigInt({ min, max }), fc.integer({ min: 0, max: max.toString(2).length }))
    .map(([value, shift]) => value >> BigInt(shift));
  const digits = fc.oneof(fc.constantFrom(min, max, ...EDGES.filter(within)), ofAnySize, ofAnySize);
  return valuesOf(
    type,
    digits.filter(within).map((value) => formatDatum(value, type)),
  );
}

export const integer = fc.oneof(
  ...[types.SMALLINT, types.INTEGER, types.BIGINT].map((t) => exact(t)),
);
export const bigint = exact(types.BIGINT);
export const small = exact(types.INTEGER, { min: -6n, max: 12n });
export const boolean = exact(types.BOOLEAN);

export const DECIMAL_TYPES = [
  [4, 1],
  [15, 2],
  [19, 6],
  [30, 10],
  [38, 0],
  [38, 30],
].map(([precision, scale]) => types.decimal(precision, scale));
export const decimal = fc.oneof(...DECIMAL_TYPES.map((type) => exact(type)));

const floatText = (value) => (Object.is(value, -0) ? '-0' : String(value));
const eighths = fc.integer({ min: -8000, max: 8000 }).map((count) => count / 8);
const special = fc.constantFrom(0, -0, 1, -1, Number.NaN, Infinity, -Infinity);
const everyday = fc.integer().map((count) => count / 1000);
export const double = valuesOf(
  types.DOUBLE,
  fc.oneof(special, eighths, everyday, fc.double()).map(floatText),
);
export const real = valuesOf(types.REAL, fc.oneof(special, eighths, fc.float()).map(floatText));

export const textOf = (alphabet, maxLength = 8) =>
  valuesOf(types.VARCHAR, fc.string({ unit: fc.constantFrom(...alphabet), maxLength }));
export const text = textOf('aabB Zé\u{1F600}Ж\uFF5E');
export const shortText = textOf('ab é\u{1F600}', 2);

/** From the year 1, before which DuckDB writes and counts years otherwise. */
const FIRST_DAY = -719_162n;
const MICROS_PER_DAY = 86_400_000_000n;
export const date = fc.oneof(
  exact(types.DATE, { min: FIRST_DAY, max: 100_000_000n }),
  valuesOf(types.DATE, fc.constantFrom('2024-01-31', '2024-02-29', '2000-12-31', '2021-01-03')),
);
export const timestamp = fc.oneof(
  exact(types.TIMESTAMP, { min: FIRST_DAY * MICROS_PER_DAY, max: 2n ** 62n }),
  valuesOf(types.TIMESTAMP, fc.constantFrom('2024-01-31 23:59:59.999999', '9999-12-31 00:00:00')),
);

export const zoned = exact(types.TIMESTAMPTZ, { min: FIRST_DAY * MICROS_PER_DAY, max: 2n ** 57n });
export const nanos = exact(types.TIMESTAMP_NS, { min: -(2n ** 62n), max: 2n ** 62n });
export const time = exact(types.TIME);

const part = (most) => fc.oneof(fc.constant(0), fc.integer({ min: -most, max: most }));
export const interval = valuesOf(
  types.INTERVAL,
  fc
    .tuple(part(40), part(400), part(2 ** 40))
    .map(([months, days, micros]) => `${months} months ${days} days ${micros} microseconds`),
);

export const orNull = (values) =>
  fc.oneof(
    values,
    values,
    values.map((v) => ({ ...v, text: null })),
  );
