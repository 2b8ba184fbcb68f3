import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { readWithPyiceberg } from '../../harness/pyiceberg.ts';
import { series, startWarehouse, type TestWarehouse } from './warehouse.ts';

/** A statement for both engines, or Shoal's and then DuckDB's, which may be none. */
type Step = string | readonly [string, string];

const COLUMNS = '(k INTEGER, v VARCHAR, n DECIMAL(9, 2))';
const create = (how: string): Step => [
  `CREATE TABLE @ ${COLUMNS} ${how}`,
  `CREATE TABLE @ ${COLUMNS}`,
];
const only = (sql: string): Step => [sql, ''];
const fill = (from: number, to: number) =>
  `INSERT INTO @ (k, v, n) SELECT nullif(i, 13), 'v' || i::VARCHAR, i * 0.25 FROM ${series(from, to)}`;
const KEYED = [create('DISTKEY (k) SORTKEY (v)'), fill(1, 300)];
const CHANGED = [...KEYED, 'DELETE FROM @ WHERE k % 7 = 0', 'UPDATE @ SET n = -n WHERE k % 5 = 0'];

const TYPED = {
  BOOLEAN: ['true', 'false'],
  SMALLINT: ['-32768', '7'],
  INTEGER: ['-1', '2147483647'],
  BIGINT: ['9007199254740993', '-5'],
  REAL: ['1.5', '-0.25'],
  DOUBLE: ['NaN', '2.5'],
  'DECIMAL(5, 2)': ['-999.99', '0.01'],
  'DECIMAL(18, 4)': ['-1.0001', '12345678901234.5678'],
  'DECIMAL(38, 10)': ['-1234567890123456789012345678.0123456789', '1'],
  VARCHAR: ['', 'ü😀 and a good many more letters'],
  BLOB: ['\\x00\\xFF', 'a'],
  UUID: ['f79c3e09-677c-4bbd-a479-3f349cb785e7', '00000000-0000-0000-0000-000000000001'],
  DATE: ['1969-12-31', '2024-02-29'],
  TIME: ['00:00:00', '23:59:59.999999'],
  TIMESTAMP: ['1969-12-31 23:59:59.999999', '2024-01-01 12:00:00'],
  TIMESTAMPTZ: ['2024-01-01 12:00:00+02', '1900-01-01 00:00:00+00'],
  'INTEGER[]': ['[1, NULL]', '[]'],
  'STRUCT(a INTEGER, b VARCHAR[])': ['{a: 1, b: [x]}', '{a: NULL, b: NULL}'],
  'MAP(VARCHAR, INTEGER)': ['{a=1, b=NULL}', '{}'],
};
const typedRow = (at: number) =>
  `(${Object.entries(TYPED).map(([type, texts]) => `${at < 2 ? `'${texts[at]}'` : 'NULL'}::${type}`)})`;

const STORIES: Record<string, readonly Step[]> = {
  empty: [create('')],
  every_type: [
    `CREATE TABLE @ (${Object.keys(TYPED).map((type, at) => `c${at} ${type}`)})`,
    `INSERT INTO @ VALUES ${[0, 1, 2].map(typedRow)}`,
  ],
  keyed: KEYED,
  changed: CHANGED,
  one_transaction: ['BEGIN', ...CHANGED, fill(301, 310), 'DELETE FROM @ WHERE k = 305', 'COMMIT'],
  evolved: [
    ...CHANGED,
    'ALTER TABLE @ RENAME COLUMN k TO key',
    'ALTER TABLE @ DROP COLUMN n',
    'ALTER TABLE @ ADD COLUMN n DATE',
    'ALTER TABLE @ ALTER COLUMN key TYPE BIGINT',
    "INSERT INTO @ VALUES (5000000000, 'new', '2020-01-01')",
  ],
  defaulted: [...CHANGED, 'ALTER TABLE @ ADD COLUMN d INTEGER DEFAULT 4'],
  rekeyed: [...CHANGED, only('ALTER TABLE @ ALTER DISTKEY v'), "DELETE FROM @ WHERE v = 'v9'"],
  unkeyed: [...CHANGED, only('ALTER TABLE @ ALTER DISTSTYLE EVEN'), 'ALTER TABLE @ DROP COLUMN k'],
  truncated: [...CHANGED, 'TRUNCATE @'],
  refilled: [...CHANGED, 'BEGIN', 'TRUNCATE @', fill(10, 20), 'COMMIT'],
  vacuumed: [...CHANGED, only("SET snapshot_retention = '0'"), only('VACUUM @'), fill(1, 2)],
  merged: [
    create(''),
    ...Array.from({ length: 9 }, (_, at) => [
      fill(at * 3, at * 3 + 2),
      `DELETE FROM @ WHERE k = ${at * 2}`,
    ]).flat(),
  ],
};
const FILTERS = ['k = 78', 'k IS NULL', "v >= 'v95'", 'n < -70.00'];

let warehouse: TestWarehouse;
let oracle: Oracle;
const exported = new Map<string, string>();

beforeAll(async () => {
  [warehouse, oracle] = await Promise.all([startWarehouse(), openOracle()]);
  const scans = new Map<string, { location: string; filter?: string }>();
  for (const [name, steps] of Object.entries(STORIES)) {
    for (const step of steps) {
      const [ours, theirs] = typeof step === 'string' ? [step, step] : step;
      await warehouse.run(ours.replace('@', name));
      if (theirs) await oracle.run(theirs.replace('@', name));
    }
    scans.set(name, { location: await warehouse.location(name) });
  }
  const location = await warehouse.location('changed');
  for (const filter of FILTERS) scans.set(filter, { location, filter });
  await warehouse.run(
    "CREATE TABLE foreign_types AS SELECT '1970-01-01 00:00:01.000000002'::TIMESTAMP_NS AS at_ns, INTERVAL '1 month 2 days 3 microseconds' AS span",
  );
  scans.set('foreign_types', { location: await warehouse.location('foreign_types') });
  const files = await readWithPyiceberg([...scans.values()]);
  for (const [at, key] of [...scans.keys()].entries()) exported.set(key, files[at]);
}, 600_000);
afterAll(() => warehouse.stop());

const sorted = (rows: readonly unknown[]) => rows.map((row) => JSON.stringify(row)).sort();

test.each(Object.keys(STORIES))('every reader finds the same rows: %s', async (name) => {
  const { names, rows } = await oracle.query(`FROM ${name}`);
  const theirs = await oracle.query(`FROM '${exported.get(name)}'`);
  expect(theirs.names).toEqual(names);
  expect(sorted(theirs.rows)).toEqual(sorted(rows));
  for (const source of [name, `iceberg_scan('${await warehouse.location(name)}')`]) {
    expect(sorted(await warehouse.run(`SELECT * FROM ${source}`))).toEqual(sorted(rows));
  }
});

test.each(FILTERS)("pyiceberg prunes by Shoal's buckets and bounds: %s", async (filter) => {
  const rows = await oracle.rows(`FROM changed WHERE ${filter}`);
  expect(sorted(await oracle.rows(`FROM '${exported.get(filter)}'`))).toEqual(sorted(rows));
  expect(rows).not.toEqual([]);
});

test('the types that Iceberg lacks are read as what they are stored in', async () => {
  const rows = await oracle.rows(`SELECT at_ns, hex(span) FROM '${exported.get('foreign_types')}'`);
  expect(rows).toEqual([['1000000002', '01000000020000000300000000000000']]);
});
