import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openOracle } from '../../harness/duckdb.ts';
import { quoteText } from '../../harness/lake.ts';
import { tempDir } from '../../harness/temp.ts';

export const oracle = await openOracle();

/** The bytes of a file that DuckDB writes. The name's ending picks its format. */
export async function fileOf(query: string, options = '', name = 'file.parquet') {
  const path = join(tempDir(), name);
  await oracle.run(`COPY (${query}) TO ${quoteText(path)} ${options && `(${options})`}`);
  return readFileSync(path);
}

/** Too large to be fetched whole, and with a footer of more than one read. */
export const WIDE = `SELECT n, n % 7 AS k, md5(n::VARCHAR) AS a, hash(n) AS b, n * 3 AS c, -n AS d
  FROM range(409600) t(n)`;
export const WIDE_GROUPS = 200;
export const wideFile = () => fileOf(WIDE, 'ROW_GROUP_SIZE 2048');

export const summary = (from: string) => `SELECT k, count(*) FROM ${from} GROUP BY k ORDER BY k`;
export const SUMMARY = await oracle.rows(summary(`(${WIDE})`));

export const CACHES_OFF = ['SET enable_external_file_cache = off', 'SET enable_object_cache = off'];
