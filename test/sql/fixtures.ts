import { readFileSync } from 'node:fs';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { exportTable } from '../harness/lake.ts';

/** An oracle that holds the tables of fixtures.sql in memory. */
export async function openFixtures(): Promise<Oracle> {
  const oracle = await openOracle({ threads: '1' });
  await oracle.run(readFileSync('test/sql/fixtures.sql', 'utf8'));
  return oracle;
}

/** Writes all the oracle's tables as Parquet, and gives the statements that define them in Shoal. */
export async function exportTables(oracle: Oracle): Promise<string[]> {
  const views: string[] = [];
  for (const [table] of await oracle.rows('SHOW TABLES')) {
    views.push(await exportTable(oracle, String(table)));
  }
  return views;
}
