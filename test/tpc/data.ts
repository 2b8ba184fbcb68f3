import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { condaPython } from '../harness/conda.ts';

const GENERATOR = 'python-duckdb=1.1.3';

type Benchmark = 'tpch' | 'tpcds';

export interface Tpc {
  /** Statements that define each table over its Parquet file, in Shoal or in DuckDB. */
  definitions(kind: 'VIEW' | 'TABLE', layoutOf?: (table: string) => string): string[];
  /** Its Parquet file, to stand between single quotes. */
  fileOf(table: string): string;
  query(number: number): string;
}

/** A TPC benchmark at one scale factor. Data and query text are generated on first use, and kept. */
export function loadTpc(benchmark: Benchmark, scale: number): Tpc {
  const tables = resolve('.cache', benchmark, `sf${scale}`);
  const queries = resolve('.cache', benchmark, 'queries');
  if (![tables, queries].every(fs.existsSync)) generate(benchmark, scale, tables, queries);
  const names = fs.readdirSync(tables).map((file) => basename(file, '.parquet'));
  const fileOf = (table: string) => join(tables, `${table}.parquet`).replaceAll("'", "''");
  return {
    fileOf,
    definitions: (kind, layoutOf = () => '') =>
      names.map(
        (table) => `CREATE ${kind} ${table} ${layoutOf(table)} AS SELECT * FROM '${fileOf(table)}'`,
      ),
    query: (number) =>
      fs.readFileSync(join(queries, `q${String(number).padStart(2, '0')}.sql`), 'utf8'),
  };
}

function generate(benchmark: Benchmark, scale: number, tables: string, queries: string): void {
  const interpreter = condaPython('tpc', [GENERATOR], 'SHOAL_TPC_PYTHON');
  console.error(`Generating ${tables}`);
  fs.mkdirSync(queries, { recursive: true });
  // Renamed only when whole, so that an interrupted run leaves nothing that passes for data.
  const partial = fs.mkdtempSync(`${tables}.partial-`);
  try {
    execFileSync(interpreter, ['test/tpc/generate.py', benchmark, `${scale}`, partial, queries]);
    // Another test may have made them meanwhile, and be reading them.
    if (!fs.existsSync(tables)) fs.renameSync(partial, tables);
  } finally {
    fs.rmSync(partial, { recursive: true, force: true });
  }
}
