import type { Oracle } from '../../harness/duckdb.ts';
import { exportTable, quoteText } from '../../harness/lake.ts';
import type { Random } from './random.ts';
import { domainOf, magnitudeOf, type Term, TYPES, type Type } from './values.ts';

/** A table, a CTE or a subquery. Its columns' `sql` are their bare names. */
export interface Relation {
  readonly sql: string;
  readonly columns: readonly Term[];
  /** It has no more rows than this. */
  readonly rows: number;
}

/** The least and most rows of each table. The last spans several row groups and batches. */
const SIZES = [
  [0, 0],
  [1, 4],
  [5, 20],
  [20, 60],
  [100, 300],
  [4200, 6000],
];

/** Fills the oracle with random tables, and gives the views that show Shoal the same rows. */
export async function createTables(oracle: Oracle, random: Random) {
  const tables: Relation[] = [];
  const views: string[] = [];
  for (const [index, [least, most]] of SIZES.entries()) {
    const name = `t${index}`;
    const rows = random.between(least, most);
    const columns = [...TYPES, 'integer' as const, 'bigint' as const].map((type, position) => ({
      sql: `${type}${position}`,
      type,
      values: randomColumn(random, type, rows),
    }));
    const lists = columns.map(({ sql, type, values }) => {
      const texts = `unnest(${quoteText(JSON.stringify(values))}::JSON::VARCHAR[])`;
      return `${texts}::${domainOf(type).sql} AS ${sql}`;
    });
    await oracle.run(`CREATE OR REPLACE TABLE ${name} AS SELECT ${lists}`);

    const options = [
      `COMPRESSION ${random.pick(['uncompressed', 'snappy', 'zstd'])}`,
      `DICTIONARY_SIZE_LIMIT ${random.pick([0, 8, 4096])}`,
    ];
    views.push(await exportTable(oracle, name, { files: random.between(1, 4), options }));
    tables.push({
      sql: name,
      rows,
      columns: columns.map(({ sql, type, values }) => ({
        sql,
        type,
        max: Math.max(0, ...values.map((value) => magnitudeOf(value, type))),
      })),
    });
  }
  return { tables, views };
}

/** Columns differ in range, and so in class, as well as in order, skew and NULLs. */
function randomColumn(random: Random, type: Type, rows: number): (string | null)[] {
  const { nth, extremes } = domainOf(type);
  const someExtremes = random.several(1, 4, () => random.pick(extremes));
  const value = random.pick<(row: number) => string>([
    () => nth(random.between(0, 5)),
    () => nth(random.between(-3, 12)),
    () => nth(random.between(-rows, rows)),
    () => nth(random.chance(0.8) ? 1 : random.between(-200, 200)),
    (row) => nth(row),
    () => (random.chance(0.3) ? random.pick(someExtremes) : nth(random.between(-3, 12))),
    () => (random.chance(0.7) ? random.pick(extremes) : nth(random.between(0, 3))),
  ]);
  const nullShare = random.chance(0.03) ? 1 : random.pick([0, 0, 0.05, 0.2, 0.5]);
  return Array.from({ length: rows }, (_, row) => (random.chance(nullShare) ? null : value(row)));
}
