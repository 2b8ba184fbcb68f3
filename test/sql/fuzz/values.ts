import { quoteText } from '../../harness/lake.ts';
import type { Random } from './random.ts';

/** An expression, with what is known of it. */
export interface Term {
  readonly sql: string;
  readonly type: Type;
  /** A bound on a number's magnitude, or on the days from 1970. It keeps arithmetic from failing. */
  readonly max: number;
}

interface Domain {
  readonly sql: string;
  /** Arithmetic is safe below this. */
  readonly limit: number;
  /** An everyday value for each whole number, so that different columns share values. */
  nth(n: number): string;
  readonly extremes: readonly string[];
}

const DAY_MS = 86_400_000;
const moment = (ms: number) => new Date(ms).toISOString().replace('T', ' ').replace('Z', '');
const edges = (...bits: number[]) =>
  bits.flatMap((bit) => {
    const edge = 1n << BigInt(bit);
    return [edge - 1n, edge, edge + 1n, -edge, -edge - 1n].map(String);
  });
const point = (digits: string, scale: number) => {
  const padded = digits.replace(/\d+/, (whole) => whole.padStart(scale + 1, '0'));
  return `${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
};
const decimals = (precision: number, scale: number, ...bits: number[]) => {
  const top = '9'.repeat(precision);
  return [top, `-${top}`, '1', '-1', ...edges(...bits)].map((digits) => point(digits, scale));
};

const WORDS = ['a', 'ab', 'b', 'abc', 'B', 'ba', 'a b', 'aab', 'é', 'a%', 'a_'];
const SPECIAL_FLOATS = ['NaN', 'Infinity', '-Infinity', '-0', '0', '0.1'];

const DOMAINS = {
  boolean: { sql: 'BOOLEAN', limit: 0, nth: (n) => `${n % 2 === 0}`, extremes: ['true'] },
  smallint: {
    sql: 'SMALLINT',
    limit: 32_000,
    nth: String,
    extremes: [...edges(7, 8), '32767', '-32768'],
  },
  integer: {
    sql: 'INTEGER',
    limit: 2.1e9,
    nth: String,
    extremes: [...edges(15, 16, 30), '2147483647', '-2147483648'],
  },
  bigint: {
    sql: 'BIGINT',
    limit: 9.2e18,
    nth: String,
    extremes: [...edges(31, 32, 53, 62), '9223372036854775807', '-9223372036854775808'],
  },
  money: {
    sql: 'DECIMAL(18,2)',
    limit: 9e15,
    nth: (n) => (n / 4).toFixed(2),
    extremes: decimals(18, 2, 31, 53),
  },
  huge: {
    sql: 'DECIMAL(38,4)',
    limit: 9e33,
    nth: (n) => (n / 2).toFixed(4),
    extremes: decimals(38, 4, 53, 63, 64, 96),
  },
  real: {
    sql: 'REAL',
    limit: 1e30,
    nth: (n) => `${n / 4}`,
    extremes: [...SPECIAL_FLOATS, '16777216', '3.4028235e38'],
  },
  double: {
    sql: 'DOUBLE',
    limit: 1e100,
    nth: (n) => `${n / 4}`,
    extremes: [...SPECIAL_FLOATS, '9007199254740992', '-1.7976931348623157e308'],
  },
  varchar: {
    sql: 'VARCHAR',
    limit: 0,
    nth: (n) => WORDS[n] ?? `${WORDS[Math.abs(n) % WORDS.length]}${n}`,
    extremes: [
      '',
      ' ',
      '😀',
      'a😀b',
      '～',
      "'",
      '"`\\',
      '__proto__',
      'NULL',
      `${'a'.repeat(300)}z`,
    ],
  },
  date: {
    sql: 'DATE',
    limit: 500_000,
    nth: (n) => moment((19_750 + n * 3) * DAY_MS).slice(0, 10),
    extremes: ['0001-01-01', '9999-12-31', '1969-12-31', '1970-01-01', '1900-02-28', '2000-02-29'],
  },
  timestamp: {
    sql: 'TIMESTAMP',
    limit: 500_000,
    nth: (n) => moment((19_750 + n * 1.5) * DAY_MS),
    extremes: [
      '0001-01-01 00:00:00',
      '9999-12-31 23:59:59.999999',
      '1969-12-31 23:59:59.999999',
      '2255-06-05 23:47:34.740992',
      '2255-06-05 23:47:34.740993',
    ],
  },
  // No two are equal but spelt differently, since either could then stand for their group.
  interval: {
    sql: 'INTERVAL',
    limit: 0,
    nth: (n) => [`${n % 29} days`, `${n % 50} months`, `${n} seconds`][Math.abs(n) % 3],
    extremes: ['1 microsecond', '-1 microsecond', '100 years', '1 year 1 day 01:00:00.5'],
  },
  time: {
    sql: 'TIME',
    limit: 0,
    nth: (n) => moment(DAY_MS + n * 600_000).slice(11),
    extremes: ['00:00:00', '23:59:59.999999', '00:35:47.483648'],
  },
  timestamptz: {
    sql: 'TIMESTAMPTZ',
    limit: 0,
    nth: (n) => `${moment((19_750 + n * 1.5) * DAY_MS)}+02`,
    extremes: [
      '0001-01-02 00:00:00+00',
      '9999-12-30 23:59:59.999999-08',
      '1969-12-31 23:59:59.999999+00',
    ],
  },
  uuid: {
    sql: 'UUID',
    limit: 0,
    nth: (n) => `${(n >>> 0).toString(16).padStart(8, '0')}-0000-4000-8000-000000000001`,
    extremes: ['00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff'],
  },
  blob: {
    sql: 'BLOB',
    limit: 0,
    nth: (n) => `b${n}`,
    extremes: ['', '\\x00', '\\x00\\x01', '\\xFF\\xFE'],
  },
  list: {
    sql: 'INTEGER[]',
    limit: 0,
    nth: (n) => `[${[n, n % 3, 1].slice(0, (Math.abs(n) % 3) + 1)}]`,
    extremes: ['[]', '[NULL]', '[1, NULL, 1]', '[2147483647, -2147483648]'],
  },
  struct: {
    sql: 'STRUCT(i INTEGER, s VARCHAR)',
    limit: 0,
    nth: (n) => `{i: ${n % 4}, s: w${n}}`,
    extremes: ['{i: NULL, s: NULL}', '{i: 1, s: NULL}', '{i: -2147483648, s: 😀}'],
  },
} satisfies Record<string, Domain>;

export type Type = keyof typeof DOMAINS;

export const TYPES = Object.keys(DOMAINS) as Type[];
export const INTEGERS: readonly Type[] = ['smallint', 'integer', 'bigint'];
export const EXACT_NUMBERS: readonly Type[] = [...INTEGERS, 'money', 'huge'];
export const FLOATS: readonly Type[] = ['real', 'double'];

export const domainOf = (type: Type): Domain => DOMAINS[type];

export function magnitudeOf(value: string | null, type: Type): number {
  if (value === null || domainOf(type).limit === 0) return 0;
  if (type === 'date' || type === 'timestamp') {
    return Math.abs(Date.parse(value.slice(0, 10)) / DAY_MS);
  }
  return value === 'NaN' ? Infinity : Math.abs(Number(value));
}

export function randomValue(random: Random, type: Type): string {
  const { nth, extremes } = domainOf(type);
  return random.chance(0.15) ? random.pick(extremes) : nth(random.between(-3, 12));
}

export function literal(value: string | null, type: Type): Term {
  const sql = `CAST(${value === null ? 'NULL' : quoteText(value)} AS ${domainOf(type).sql})`;
  return { sql, type, max: magnitudeOf(value, type) };
}

export function cast({ sql, max }: Term, type: Type): Term {
  return { sql: `CAST(${sql} AS ${domainOf(type).sql})`, type, max };
}
