// A table whose values and collations mean something else to each database, and random queries of it.

import type { Random } from '../../sql/fuzz/random.ts';

export const AWKWARD_ROWS = 60;

interface Kind {
  /** Its type in Shoal and in DuckDB. */
  readonly type: string;
  readonly stored: readonly string[];
  /** Literals that no row has, and that the remote type may be unable to hold. */
  readonly others?: readonly string[];
  /** How the server declares such a column, in each way that is tried. */
  readonly postgres?: readonly string[];
  readonly mysql?: readonly string[];
}

const LATIN = [
  '',
  'a',
  'A',
  'ab',
  'aB',
  'b',
  'Z',
  'é',
  'É',
  'e',
  'ß',
  'ss',
  'a%',
  'a_',
  'a!',
  'a\\',
  "o'k",
  '?',
  ' a',
];
const WIDE = [...LATIN, 'e\u0301', '～', '😀', '😁'];
const SPACED = ['a ', 'a  ', ' ', 'a\t'];
const TEXTS = [...WIDE, ...SPACED, 'a\0', "'; DROP TABLE awkward; --", '$1'].map(quoted);
const LABELS = ['small', 'medium', 'Large', '2'];
const LONG = ['b', 'a', 'c'].map((end) => 'x'.repeat(1100) + end);
const PATTERN_PARTS = ['%', '%', '_', 'a', 'A', 'b', 'é', '😀', ' ', '!', '\\%', '\\_', '\\\\'];

const cast = (type: string, ...texts: string[]) => texts.map((text) => `'${text}'::${type}`);
const collated = (type: string, ...names: string[]) =>
  names.map((name) => `${type} COLLATE ${name}`);

const KINDS: readonly Kind[] = [
  {
    type: 'VARCHAR',
    stored: [...WIDE, ...SPACED],
    others: TEXTS,
    postgres: ['varchar(9)', ...collated('text', '"en-x-icu"', 'blind')],
    mysql: collated(
      'varchar(9)',
      'utf8mb4_general_ci',
      'utf8mb4_unicode_ci',
      'utf8mb4_bin',
      'utf16_general_ci',
    ),
  },
  {
    type: 'VARCHAR',
    stored: LATIN,
    others: TEXTS,
    postgres: ['char(4)'],
    mysql: collated('char(4)', 'latin1_swedish_ci', 'utf8mb3_general_ci'),
  },
  { type: 'VARCHAR', stored: ['a', 'a\0', 'a\0b'], others: TEXTS, mysql: ['varchar(4)'] },
  { type: 'VARCHAR', stored: LONG, postgres: ['text'], mysql: ['varchar(1200) CHARSET ascii'] },
  {
    type: 'VARCHAR',
    stored: LABELS,
    others: TEXTS,
    postgres: ['size'],
    mysql: [`enum(${LABELS.map(quoted)})`],
  },
  { type: 'BOOLEAN', stored: ['0', '1'], postgres: ['boolean'], mysql: ['boolean'] },
  {
    type: 'SMALLINT',
    stored: ['-128', '0', '1', '127'],
    others: ['128', '70000', '-5000000000', '0.5', '1.0'],
    postgres: ['smallint'],
    mysql: ['tinyint'],
  },
  { type: 'SMALLINT', stored: ['1999', '2024'], others: ['24', '99', '0'], mysql: ['year'] },
  {
    type: 'BIGINT',
    stored: ['0', '5', '4294967295'],
    others: ['-1', '4294967296'],
    mysql: ['int unsigned'],
  },
  {
    type: 'BIGINT',
    stored: ['-9223372036854775808', '9007199254740992', '9007199254740993', '9223372036854775807'],
    others: ['9007199254740994', '0'],
    postgres: ['bigint'],
    mysql: ['bigint'],
  },
  {
    type: 'DECIMAL(24,2)',
    stored: ['-2.50', '0.00', '0.01', '12345678901234567890.01', '12345678901234567890.02'],
    others: ['0.005', '0', '-2.5'],
    postgres: ['numeric(24,2)'],
    mysql: ['decimal(24,2)'],
  },
  {
    type: 'DOUBLE',
    stored: ['NaN', 'Infinity', '-Infinity', '-0', '0', '0.1', '5e-324'],
    postgres: ['float8'],
  },
  {
    type: 'DOUBLE',
    stored: ['-1e308', '0', '0.1', '0.30000000000000004', '0.3'],
    others: cast('DOUBLE', 'NaN', 'Infinity', '-Infinity', '-0'),
    mysql: ['double'],
  },
  {
    type: 'REAL',
    stored: ['0.1', '0.5', '16777216', '-1.1'],
    others: cast('DOUBLE', '0.1', '0.5', '16777217', '1e300', 'NaN'),
    postgres: ['real'],
    mysql: ['float'],
  },
  {
    type: 'DATE',
    stored: ['1000-01-01', '1969-12-31', '2024-02-29', '9999-12-31'],
    others: [
      ...cast('DATE', '0001-01-01', '12000-01-01'),
      "DATE '0001-01-01' - 2000000",
      ...cast('TIMESTAMP', '2024-02-29 00:00:01', '2024-02-29'),
    ],
    postgres: ['date'],
    mysql: ['date'],
  },
  {
    type: 'TIMESTAMP',
    stored: ['1969-12-31 23:59:59', '2024-03-10 02:30:00'],
    others: cast('TIMESTAMP', '1969-12-31 23:59:58.999999', '2024-03-10 02:30:00.4'),
    postgres: ['timestamp(0)'],
    mysql: ['datetime'],
  },
  {
    type: 'TIMESTAMPTZ',
    stored: ['1970-01-01 00:00:01', '2024-11-03 05:30:00', '2024-11-03 06:30:00.000001'],
    others: cast(
      'TIMESTAMPTZ',
      '2024-11-03 01:30:00-04',
      '1960-01-01 00:00:00+00',
      '2200-01-01 00:00:00+00',
    ),
    postgres: ['timestamptz'],
    mysql: ['timestamp(6) NULL'],
  },
  {
    type: 'INTERVAL',
    stored: ['-01:00:00', '24:00:00', '720:00:00'],
    others: cast('INTERVAL', '1 day', '1 month', '1 year'),
    postgres: ['interval'],
    mysql: ['time'],
  },
  {
    type: 'UUID',
    stored: [
      '00000001-0000-1000-8000-000000000002',
      '00000002-0000-1000-8000-000000000001',
      'ffffffff-0000-4000-8000-000000000000',
    ],
    postgres: ['uuid'],
    mysql: ['uuid'],
  },
  {
    type: 'BLOB',
    stored: ['', 'a', 'A', 'a '],
    others: cast('BLOB', 'a\\x00', '\\xFF'),
    postgres: ['bytea'],
    mysql: ['varbinary(4)'],
  },
];

const SET_UP = {
  postgres: `
    CREATE TYPE size AS ENUM (${LABELS.map(quoted)});
    CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`,
  mysql: "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES'",
};

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** SQL's text cannot hold a NUL, so it comes of a blob. */
function literal(text: string): string {
  return text.includes('\0') ? `decode(${text.replaceAll('\0', '\\x00')}::BLOB)` : text;
}

export function awkwardTable(type: 'postgres' | 'mysql', random: Random) {
  const columns = KINDS.flatMap((kind) =>
    (kind[type] ?? []).map((declared) => ({ ...kind, declared })),
  ).map((column, at) => ({ ...column, name: `c${at}` }));
  const cells = columns.map(({ stored }) =>
    random.shuffled(
      Array.from({ length: AWKWARD_ROWS }, (_, at) => stored[at % (stored.length + 1)]),
    ),
  );
  const rows = (write: (text: string) => string) =>
    Array.from({ length: AWKWARD_ROWS }, (_, id) => {
      const values = cells.map((each) =>
        each[id] === undefined ? 'NULL' : write(quoted(each[id])),
      );
      return `(${id}, ${values})`;
    });
  // An index gives the server another way to compare.
  const indexes = columns.map(({ name }) => `CREATE INDEX by_${name} ON awkward (${name})`);
  return {
    columns,
    remoteSql: `${SET_UP[type]};
      CREATE TABLE awkward (id int PRIMARY KEY, ${columns.map((it) => `${it.name} ${it.declared}`)});
      INSERT INTO awkward VALUES ${rows(String)}; ${indexes.join(';')}`,
    oracleSql: `
      CREATE OR REPLACE TABLE awkward (id int, ${columns.map((it) => `${it.name} ${it.type}`)});
      INSERT INTO awkward VALUES ${rows(literal)}`,
  };
}

type Columns = ReturnType<typeof awkwardTable>['columns'];

function valueFor({ type, stored, others }: Columns[number], random: Random): string {
  if (random.chance(0.03)) return `NULL::${type}`;
  if (others && random.chance(0.4)) return literal(random.pick(others));
  return `${literal(quoted(random.pick(stored)))}::${type}`;
}

function testOf(column: Columns[number], random: Random): string {
  const { name, type } = column;
  const value = () => valueFor(column, random);
  const not = () => random.pick(['', 'NOT ']);
  const pattern = () => quoted(random.several(1, 3, () => random.pick(PATTERN_PARTS)).join(''));
  return random.oneOf([
    () => `${name} ${random.pick(['=', '<>'])} ${value()}`,
    () => `${name} ${random.pick(['<', '<=', '>', '>='])} ${value()}`,
    () => `${name} ${not()}IN (${random.several(2, 4, value)})`,
    () => random.pick([`${name} IS ${not()}NULL`, `${name} IS ${not()}DISTINCT FROM ${value()}`]),
    () => type === 'VARCHAR' && `${name} ${not()}LIKE ${pattern()} ESCAPE '\\'`,
  ]);
}

function filterOf(columns: Columns, random: Random, depth: number): string {
  if (depth === 0) return random.chance(0.15) ? 'id % 3 = 0' : testOf(random.pick(columns), random);
  const parts = random.several(2, 2, () => filterOf(columns, random, random.below(depth)));
  return `${random.pick(['', 'NOT '])}((${parts.join(random.pick([') AND (', ') OR (']))}))`;
}

/** Its rows have one order. It reads the table `awkward`, and tests `column` in some way. */
export function awkwardQuery(columns: Columns, column: Columns[number], random: Random): string {
  const from = 'SELECT id FROM awkward';
  const test = testOf(column, random);
  const keys = random.several(1, 4, () => `(${valueFor(column, random)})`);
  const order = `${column.name} ${random.pick(['', 'DESC'])} NULLS ${random.pick(['FIRST', 'LAST'])}`;
  const limit = `LIMIT ${random.between(1, 12)} OFFSET ${random.below(3)}`;
  return random.pick([
    `${from} WHERE ${test} ORDER BY id`,
    `${from} WHERE ${test} ORDER BY id ${limit}`,
    `${from} WHERE NOT (${test}) ${random.pick(['AND', 'OR'])} ${filterOf(columns, random, 2)} ORDER BY id ${limit}`,
    `${from} WHERE ${filterOf(columns, random, 0)} ORDER BY ${order}, id ${limit}`,
    `${from} WHERE ${column.name} IN (SELECT k FROM (VALUES ${keys}) v(k)) ORDER BY id`,
  ]);
}
