import { quoteName, quoteText } from '../harness/lake.ts';

interface Sample {
  readonly type: string;
  /** In ascending order, from one end of the type to the other. */
  readonly values: readonly [string, string, string, string];
}

const nines = (digits: number) => '9'.repeat(digits);

export const SAMPLES: readonly Sample[] = [
  { type: 'BOOLEAN', values: ['false', 'false', 'true', 'true'] },
  { type: 'SMALLINT', values: ['-32768', '0', '128', '32767'] },
  { type: 'INTEGER', values: ['-2147483648', '-1', '65536', '2147483647'] },
  {
    type: 'BIGINT',
    values: ['-9223372036854775808', '9007199254740992', '9007199254740993', '9223372036854775807'],
  },
  { type: 'REAL', values: ['-Infinity', '0.1', '3.4028235e38', 'NaN'] },
  { type: 'DOUBLE', values: ['-1.7976931348623157e308', '-0', '5e-324', 'NaN'] },
  { type: 'DECIMAL(5,2)', values: ['-999.99', '-0.01', '0.10', '999.99'] },
  {
    type: 'DECIMAL(38,6)',
    values: [`-${nines(32)}.999999`, '-0.000001', '18446744073709.551615', `${nines(32)}.999999`],
  },
  { type: 'VARCHAR', values: ['', "it's", '～', '😀'] },
  { type: 'DATE', values: ['0001-01-01', '1969-12-31', '2024-02-29', '9999-12-31'] },
  {
    type: 'TIMESTAMP',
    values: [
      '0001-01-01',
      '1969-12-31 23:59:59.999999',
      '1970-01-01',
      '9999-12-31 23:59:59.999999',
    ],
  },
  { type: 'INTERVAL', values: ['-1 year -1 day', '00:00:00.000001', '29 days', '1 month 1 hour'] },
  { type: 'TIME', values: ['00:00:00', '00:00:00.000001', '13:14:15.5', '23:59:59.999999'] },
  {
    type: 'TIMESTAMPTZ',
    values: [
      '0001-01-01 00:00:00Z',
      '1970-01-01 00:00:00+05:30',
      '1970-01-01',
      '9999-12-31 12:00:00-08',
    ],
  },
  {
    type: 'TIMESTAMP_NS',
    values: [
      '1678-01-01',
      '1969-12-31 23:59:59.999999999',
      '1970-01-01',
      '2262-04-11 01:02:03.000000004',
    ],
  },
  {
    type: 'UUID',
    values: [
      '00000000-0000-0000-0000-000000000001',
      '7fffffff-ffff-ffff-ffff-ffffffffffff',
      '80000000-0000-0000-0000-000000000000',
      'ffffffff-0000-4000-8000-0123456789ab',
    ],
  },
  { type: 'BLOB', values: ['', '\\x00', 'a\\x27', '\\xFF\\xFE'] },
  { type: 'BIGINT[]', values: ['[]', '[-256, 9007199254740993]', '[-256, NULL]', '[NULL]'] },
  {
    type: 'STRUCT(a VARCHAR, b DATE[])',
    values: ["{a: '', b: []}", '{a: x, b: [2024-02-29]}', '{a: x, b: NULL}', '{a: NULL, b: NULL}'],
  },
  { type: 'MAP(VARCHAR, INTEGER)', values: ['{}', '{a=1, b=2}', '{a=NULL}', "{'k, l'=-1}"] },
];

const tableOf = ({ type }: Sample) => quoteName(`every ${type}`);
const literalsOf = ({ type, values }: Sample) =>
  values.map((value) => `CAST(${quoteText(value)} AS ${type})`);

/** Rows `(id, v, w)` with every pair of the sample's values and NULL. */
export function sampleTable(sample: Sample): string {
  const values = `(VALUES (NULL), ${literalsOf(sample).map((literal) => `(${literal})`)})`;
  return `CREATE TABLE ${tableOf(sample)} AS
    SELECT row_number() OVER ()::INTEGER AS id, v, w FROM ${values} AS l(v), ${values} AS r(w)`;
}

/** Each feature that applies to all types, as a query on the sample's table. */
export function queriesOn(sample: Sample): Record<string, string> {
  const t = tableOf(sample);
  const [least, low, high, most] = literalsOf(sample);
  // Floats are spelt differently by DuckDB, so the text is only read back.
  const roundTrip = `CAST(CAST(v AS VARCHAR) AS ${sample.type})`;
  return {
    comparisons: `SELECT id, v = w, v <> w, v < w, v <= w, v > w, v >= w, v IS DISTINCT FROM w,
      v IS NULL, v BETWEEN w AND ${high}, v NOT BETWEEN ${low} AND ${high}, v IN (${low}, ${most}),
      v NOT IN (${least}, NULL), v IN (w, ${high}) FROM ${t}`,
    'CASE, COALESCE, NULLIF and CAST': `SELECT id, CASE WHEN id % 2 = 0 THEN v ELSE w END,
      CASE v WHEN w THEN ${least} WHEN ${high} THEN w END, coalesce(v, w, ${most}), nullif(v, w),
      ${roundTrip} FROM ${t}`,
    // DuckDB fails on two bounds of one nested column.
    filters: `SELECT id FROM ${t} WHERE v >= ${low} AND w < ${most} AND w IN (${least}, ${high})
      UNION ALL SELECT id FROM ${t} WHERE v < ${high}`,
    'GROUP BY': `SELECT v, count(*), count(w), min(w), max(w), count(DISTINCT w) FROM ${t}
      WHERE id % 4 <> 0 GROUP BY v`,
    'ORDER BY': `SELECT DISTINCT v, w FROM ${t} ORDER BY v DESC, w`,
    'Top-N': `SELECT v, w FROM ${t} ORDER BY v NULLS FIRST, w DESC NULLS LAST LIMIT 9 OFFSET 2`,
    joins: `SELECT l.id, l.v, r.id, r.v FROM ${t} AS l FULL JOIN ${t} AS r ON l.v = r.w AND l.w < r.v`,
    subqueries: `SELECT id, v IN (SELECT w FROM ${t} WHERE w > ${low}),
      (SELECT max(i.w) FROM ${t} AS i WHERE i.v < o.v AND i.w <> o.w) FROM ${t} AS o`,
    'UNION ALL and VALUES': `SELECT min(v), max(v) FROM ${t}
      UNION ALL SELECT * FROM (VALUES (${low}, NULL), (${most}, ${least})) AS pairs`,
  };
}
