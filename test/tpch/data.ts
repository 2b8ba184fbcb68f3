import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { condaPython } from '../harness/conda.ts';

const CACHE = resolve('.cache/tpch');
const GENERATOR = 'python-duckdb=1.1.3';
export const TABLES = 'customer lineitem nation orders part partsupp region supplier'.split(' ');

export const QUERY_NUMBERS = Array.from({ length: 22 }, (_, i) => i + 1);

export interface Tpch {
  /** Statements that define each table over its Parquet file, in Shoal or in DuckDB. */
  definitions(kind: 'VIEW' | 'TABLE'): string[];
  /** Its Parquet file, to stand between single quotes. */
  fileOf(table: string): string;
  query(number: number): string;
}

/** TPC-H at one scale factor. Data and query text are generated on first use, and kept. */
export function loadTpch(scale: number): Tpch {
  const tables = join(CACHE, `sf${scale}`);
  const queries = join(CACHE, 'queries');
  if (!existsSync(tables) || !existsSync(queries)) generate(scale, tables, queries);
  const fileOf = (table: string) => join(tables, `${table}.parquet`).replaceAll("'", "''");
  return {
    fileOf,
    definitions: (kind) =>
      TABLES.map((table) => `CREATE ${kind} ${table} AS SELECT * FROM '${fileOf(table)}'`),
    query: (number) =>
      readFileSync(join(queries, `q${String(number).padStart(2, '0')}.sql`), 'utf8'),
  };
}

function generate(scale: number, tables: string, queries: string): void {
  const interpreter = condaPython('tpc', [GENERATOR], 'SHOAL_TPC_PYTHON');
  console.error(`Generating TPC-H at scale ${scale} into ${tables}`);
  mkdirSync(queries, { recursive: true });
  // Renamed only when whole, so that an interrupted run leaves nothing that passes for data.
  const partial = mkdtempSync(`${tables}.partial-`);
  try {
    execFileSync(interpreter, ['test/tpch/generate.py', `${scale}`, partial, queries]);
    rmSync(tables, { recursive: true, force: true });
    renameSync(partial, tables);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}
