// Random statements over two tables of one shape. Each has one right outcome, on any engine.
import type { Random } from '../fuzz/random.ts';

export const COLUMNS = "k BIGINT, n INTEGER DEFAULT 7, s VARCHAR DEFAULT 'none', d DECIMAL(12,2)";

export const LAYOUTS = [
  'DISTSTYLE EVEN',
  'DISTSTYLE ALL',
  'DISTSTYLE AUTO SORTKEY (s)',
  'DISTKEY (k)',
  'DISTKEY (k) SORTKEY (k, n)',
  'DISTKEY (s) SORTKEY (n)',
];

export interface Change {
  readonly sql: string;
  /** For what DuckDB spells otherwise. The last statement gives the count. */
  readonly oracle?: string;
}

export function randomChange(random: Random, target: string, other: string): Change {
  const small = () => random.below(60);
  const orNull = (value: string) => (random.chance(0.15) ? 'NULL' : value);
  const key = () => (random.chance(0.05) ? `${2n ** 60n + BigInt(small())}` : `${small()}`);
  const cell = (value: string) => (random.chance(0.1) ? 'DEFAULT' : orNull(value));
  const row = () => `(${[key(), `${small()}`, `'s${small()}'`, `${small()}.25`].map(cell)})`;
  const test = (table: string) =>
    random.pick([
      `${table}.k % 7 = ${random.below(7)}`,
      `${table}.k = ${small()}`,
      `${table}.k > ${small() * 40}`,
      `${table}.k IS NULL`,
      `${table}.n < ${small()}`,
      `${table}.s IN ('s${small()}', 'none', 's${small()}')`,
      `${table}.d BETWEEN ${small()} AND 45`,
    ]);
  const where = () =>
    random.pick([
      test(target),
      `${test(target)} AND NOT (${test(target)})`,
      `k IN (SELECT k FROM ${other} WHERE ${test(other)})`,
      `NOT EXISTS (SELECT 1 FROM ${other} WHERE ${other}.k = ${target}.k) AND ${test(target)}`,
    ]);
  const ownValues = () =>
    random.pick([
      `n = (${target}.n + ${small()}) % 100`,
      `k = ${target}.n, n = ${target}.k % 50`,
      `s = 's' || ${target}.n, d = DEFAULT`,
      `k = NULL, s = DEFAULT`,
      `d = (SELECT max(x.d) FROM ${other} x WHERE x.k = ${target}.k)`,
    ]);
  const joinedValues = () =>
    random.pick(['n = o.n, s = o.s', `d = o.d, k = ${target}.k + 1`, 's = o.s || o.n % 2, n = 0']);
  const unique = () =>
    `(SELECT k, min(n) AS n, max(left(s, 3)) AS s, max(d) AS d FROM ${other} WHERE ${test(other)} GROUP BY k) o`;
  const on = `${target}.k = o.k`;
  const update = () => `WHEN MATCHED THEN UPDATE SET ${joinedValues()}`;
  const insert = 'THEN INSERT VALUES (o.k, o.n, o.s, DEFAULT)';
  const merge = (clauses: string) => `MERGE INTO ${target} USING ${unique()} ON ${on} ${clauses}`;

  const made = random.oneOf<string | Change>([
    () => `INSERT INTO ${target} VALUES ${random.several(1, 30, row)}`,
    () =>
      `INSERT INTO ${target} SELECT i * ${random.between(1, 3)}, i % 90, 's' || i % 60, i % 50
       FROM generate_series(1, ${random.pick([50, 3000])}) g (i) ORDER BY 3`,
    () => `INSERT INTO ${target} (s, k) SELECT DISTINCT s, k FROM ${target} WHERE ${test(target)}`,
    () => `UPDATE ${target} SET ${ownValues()} WHERE ${where()}`,
    () => `UPDATE ${target} SET ${joinedValues()} FROM ${unique()} WHERE ${on}`,
    () => {
      const [values, filter] = [ownValues(), `${on} AND ${test('o')}`];
      return {
        sql: `UPDATE ${target} SET ${values} FROM ${other} o WHERE ${filter}`,
        oracle: `UPDATE ${target} SET ${values} WHERE EXISTS (FROM ${other} o WHERE ${filter})`,
      };
    },
    () => `DELETE FROM ${target} WHERE ${where()}`,
    () => `DELETE FROM ${target} USING ${other} o WHERE ${on} AND ${test('o')}`,
    () => random.chance(0.2) && `DELETE FROM ${target}`,
    () => merge(`${update()} WHEN NOT MATCHED ${insert}`),
    () => merge(`WHEN MATCHED THEN DELETE WHEN NOT MATCHED ${insert}`),
    () =>
      merge(`WHEN MATCHED AND ${test(target)} THEN DELETE
        WHEN MATCHED AND ${test('o')} THEN DO NOTHING ${update()}
        WHEN NOT MATCHED AND ${test('o')} ${insert}`),
    () => {
      const source = unique();
      return {
        sql: `MERGE INTO ${target} USING ${source} ON ${on} REMOVE DUPLICATES`,
        oracle: `DELETE FROM ${target} USING ${source} WHERE ${on}; INSERT INTO ${target} FROM ${source}`,
      };
    },
  ]);
  return typeof made === 'string' ? { sql: made } : made;
}
