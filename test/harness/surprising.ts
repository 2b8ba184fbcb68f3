import { join } from 'node:path';
import type { Oracle } from './duckdb.ts';
import { quoteText } from './lake.ts';
import { tempDir } from './temp.ts';

/** Of a table below, this keeps nearly all rows, and is estimated to keep one in a thousand. */
export const nearlyAll = (table: string) =>
  [...'abcd'].map((column) => `${table}.${column} = 0`).join(' AND ');

/** This keeps one row in a thousand, and is estimated to keep nearly all. */
export const veryFew = (table: string) => `${table}.a > 0`;

/**
 * Writes tables whose statistics mislead, gives DuckDB views of them, and returns those statements.
 * `id` counts the rows, and `ref` is some `id` of the smallest table. `hot` is `ref`, but 7 in every
 * second row; `sparse` is NULL there.
 */
export async function surprisingTables(oracle: Oracle, sizes: Record<string, number>) {
  const folder = tempDir();
  const ids = Math.min(...Object.values(sizes));
  const views = [];
  for (const [name, rows] of Object.entries(sizes)) {
    const file = quoteText(join(folder, `${name}.parquet`));
    await oracle.run(`COPY (
      SELECT id, ref, a, a AS b, a AS c, a AS d, 'row ' || id AS label,
             if(id % 2 = 0, 7, ref) AS hot,
             if(id % 2 = 0, NULL, ref) AS sparse
      FROM (SELECT id, id * 7919 % ${ids} AS ref, if(id % 1000 = 999, 1 + id / 1000 % 9, 0) AS a
            FROM range(${rows}) t (id))
      ORDER BY id
    ) TO ${file} (ROW_GROUP_SIZE ${Math.min(Math.ceil(rows / 48), 122_880)})`);
    views.push(`CREATE VIEW ${name} AS SELECT * FROM ${file}`);
    await oracle.run(views[views.length - 1]);
  }
  return views;
}

/** For each node, the rows that the exchanges of an EXPLAIN ANALYZE gave it to join. */
export function rowsByNode(plan: string): number[] {
  return [...plan.matchAll(/rows by node: (.*)/g)]
    .map(([, counts]) => counts.split(', ').map(Number))
    .reduce((total, counts) => total.map((rows, node) => rows + counts[node]));
}

export function busiestShare(plan: string): number {
  const rows = rowsByNode(plan);
  return Math.max(...rows) / rows.reduce((a, b) => a + b);
}

export function bytesExchanged(plan: string): number {
  return [...plan.matchAll(/bytes received: (\d+)/g)].reduce((sum, [, n]) => sum + Number(n), 0);
}
