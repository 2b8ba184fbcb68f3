// One table with every type, as Shoal and as PostgreSQL hold it.

interface Column {
  readonly type: string;
  readonly values: readonly string[];
  /** For a type that PostgreSQL lacks: what a client is to get instead. */
  readonly inPostgres?: Column;
}

const texts = (type: string, ...values: string[]): Column => ({
  type,
  values: values.map((text) => `'${text.replaceAll("'", "''")}'::${type}`),
});
const NINES = '9'.repeat(32);
const NANOS = [
  '1969-12-31 23:59:59.999999999',
  '2262-04-11 01:02:03.000000004',
  '1970-01-01 00:00:00',
];

export const COLUMNS: Record<string, Column> = {
  flag: texts('boolean', 'true', 'false', 'true'),
  small: texts('smallint', '-32768', '0', '32767'),
  whole: texts('integer', '-2147483648', '1', '2147483647'),
  big: texts('bigint', '-9223372036854775808', '9007199254740993', '9223372036854775807'),
  single: texts('real', '0.1', '-3.4028235e38', 'Infinity'),
  twice: texts('double precision', '0.30000000000000004', '-1.7976931348623157e308', '5e-324'),
  price: texts('numeric(5,2)', '-999.99', '0', '0.10'),
  wide: texts('numeric(38,6)', `-${NINES}.999999`, '0.000001', '100000000'),
  words: texts('text', '', `it's "a"\\\t\n,{b}`, '～😀'),
  bytes: texts('bytea', '\\x', '\\x00ff5c27', '\\x4142'),
  token: texts(
    'uuid',
    '00000000-0000-0000-0000-000000000001',
    'ffffffff-ffff-ffff-ffff-ffffffffffff',
    '123e4567-e89b-12d3-a456-426614174000',
  ),
  day: texts('date', '1600-01-01', '1969-12-31', '9999-12-31'),
  clock: texts('time', '00:00:00', '13:14:15.5', '23:59:59.999999'),
  moment: texts(
    'timestamp',
    '1600-01-01',
    '1969-12-31 23:59:59.999999',
    '9999-12-31 23:59:59.999999',
  ),
  instant: texts(
    'timestamptz',
    '1970-01-01 00:00:00+05:30',
    '2024-07-01 12:00:00.000001Z',
    '9999-12-30 12:00:00-08',
  ),
  span: texts('interval', '-1 year -1 day', '00:00:00.000001', '1 month 2 days 3 hours'),
  numbers: {
    type: 'bigint[]',
    values: ['ARRAY[1, NULL, 9007199254740993]', 'ARRAY[]::bigint[]', 'ARRAY[-1]'],
  },
  names: {
    type: 'text[]',
    values: [`ARRAY['', 'NULL', NULL]`, `ARRAY['it''s', 'a "b",\\', '{é}']`, `ARRAY[' x']`],
  },
  prices: {
    type: 'numeric(5,2)[]',
    values: ['ARRAY[1.5, -0.01]', 'ARRAY[0.00]', 'ARRAY[999.99, NULL]'],
  },
  blobs: {
    type: 'bytea[]',
    values: [`ARRAY['\\x00ff'::bytea]`, `ARRAY['\\x'::bytea]`, `ARRAY['\\x41'::bytea, NULL]`],
  },
  nanos: { ...texts('timestamp_ns', ...NANOS), inPostgres: texts('text', ...NANOS) },
  pair: {
    type: 'struct(a integer, b text)',
    values: [`{'a': 1, 'b': 'x"\n'}`, `{'a': NULL, 'b': ''}`, `{'a': -1, 'b': NULL}`],
    inPostgres: texts('json', '{"a":1,"b":"x\\"\\n"}', '{"a":null,"b":""}', '{"a":-1,"b":null}'),
  },
  lookup: {
    ...texts('map(text, integer)', '{k=1}', '{}', '{a=NULL, b=2}'),
    inPostgres: texts('json', '{"k":1}', '{}', '{"a":null,"b":2}'),
  },
  ragged: {
    ...texts('integer[][]', '[[1], [2, 3]]', '[]', '[NULL, []]'),
    inPostgres: texts('json', '[[1],[2,3]]', '[]', '[null,[]]'),
  },
};

/** Three rows of values, and a fourth of NULLs. */
export function everyType(engine: 'shoal' | 'postgres'): string {
  const columns = Object.entries(COLUMNS).map(([name, column]) => ({
    name,
    ...((engine === 'postgres' && column.inPostgres) || column),
  }));
  const rows = [0, 1, 2, 3].map(
    (id) => `(${id}, ${columns.map(({ values }) => values[id] ?? 'NULL').join(', ')})`,
  );
  const declared = columns.map(({ name, type }) => `${name} ${type}`);
  return `CREATE TABLE every_type (id integer, ${declared.join(', ')});
    INSERT INTO every_type VALUES ${rows.join(', ')};
    CREATE TABLE twin AS SELECT * FROM every_type WHERE id < 0`;
}
