import fc from 'fast-check';
import { CLASS_RANGES } from '../../../shared/types/value-class.ts';
import { readDatum, vectorOf } from '../../../shared/vectors/datums.ts';

export const SEEDED = { seed: 20_261_225, numRuns: 100 };

const exact = (name) => fc.oneof(fc.bigInt(CLASS_RANGES[name]), fc.bigInt({ min: -2n, max: 2n }));

const VALUES = {
  int8: exact('int8'),
  int16: exact('int16'),
  int32: exact('int32'),
  int53: exact('int53'),
  int64: exact('int64'),
  int128: exact('int128'),
  float64: fc.oneof(fc.double(), fc.constantFrom(0, -0, Number.NaN, Infinity, -Infinity, 1, -1)),
  interval: fc.record(
    {
      months: fc.integer({ min: -2, max: 2 }),
      days: fc.constantFrom(0, 1, -1, 30, -30, 2 ** 31 - 1),
      micros: fc.constantFrom(0, 1, -1, 86_400_000_000, -86_400_000_000, 2 ** 53 - 1),
    },
    { noNullPrototype: true },
  ),
  text: fc
    .tuple(
      fc.constantFrom('', '', 'shared prefix ', 'x'.repeat(300)),
      fc.string({ unit: fc.constantFrom('a', 'b', '\0', 'é', '\uff5e', '😀'), maxLength: 7 }),
    )
    .map((parts) => parts.join('')),
};

/** Rows of datums in one to four columns of any classes, with many repeats and NULLs. */
export const tables = (maxRows) =>
  fc
    .array(fc.record({ class: fc.constantFrom(...Object.keys(VALUES)), nullable: fc.boolean() }), {
      minLength: 1,
      maxLength: 4,
    })
    .chain((shapes) => {
      const domains = shapes.map(({ class: name, nullable }) =>
        fc
          .array(VALUES[name], { minLength: 1, maxLength: 40, size: 'max' })
          .map((values) => (nullable ? [null, ...values] : values)),
      );
      return fc
        .tuple(fc.nat(maxRows), fc.nat(), fc.boolean(), ...domains)
        .map(([count, seed, coded, ...values]) => {
          const next = randomNumbers(seed);
          const rows = Array.from({ length: count }, () => values.map((v) => v[next(v.length)]));
          return { shapes, rows, coded };
        });
    });

/** Gives seeded whole numbers below its argument. */
export function randomNumbers(seed) {
  let state = (seed % 2_147_483_646) + 1;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** If `coded`, text columns go through a dictionary. */
export function batchOf({ shapes, rows, coded = false }) {
  const columns = shapes.map((shape, column) => {
    const values = rows.map((row) => row[column]);
    const plain = vectorOf(values, shape.class);
    if (!coded || shape.class !== 'text') return plain;
    const entries = [...new Set(values)].reverse();
    const codes = Uint16Array.from(values, (value) => entries.indexOf(value));
    return { ...vectorOf(entries, 'text'), validity: plain.validity, codes };
  });
  return { rows: rows.length, columns };
}

export function rowsOf({ rows, columns }) {
  return Array.from({ length: rows }, (_, row) => columns.map((vector) => readDatum(vector, row)));
}

export function inGroupsOf(size, items) {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Stands for a value in comparisons: equal values give the same, and they order alike. */
export function rankOf(value) {
  if (typeof value === 'string') return Buffer.from(value).toString('latin1');
  if (typeof value !== 'object' || value === null) return value === 0 ? 0 : value;
  return BigInt(value.months * 30 + value.days) * 86_400_000_000n + BigInt(value.micros);
}
