import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openOracle } from '../../../harness/duckdb.ts';
import { quoteText } from '../../../harness/lake.ts';
import type { Tpc } from '../../../tpc/data.ts';
import { keptFolder } from './keep.ts';

// Each is a function of a row's number `n` and of `k`, which sets one column's draws apart from another's.
const MACROS = `
  CREATE MACRO bits(n, k) AS hash(n::BIGINT * 128 + k);
  CREATE MACRO id64(n, k) AS (bits(n, k)::HUGEINT - 9223372036854775808)::BIGINT;
  CREATE MACRO below(n, k, bound) AS ((bits(n, k) >> 1)::BIGINT % bound);
  CREATE MACRO fraction(n, k) AS (bits(n, k) >> 11)::DOUBLE / 9007199254740992;
  CREATE MACRO zipf(n, k, bound) AS floor(pow(bound + 1, fraction(n, k)))::BIGINT - 1;
  CREATE MACRO pick(n, k, choices) AS choices[1 + below(n, k, len(choices))];
  CREATE MACRO favour(n, k, choices) AS choices[1 + zipf(n, k, len(choices))]`;

/** Has DuckDB write each query's rows as the Parquet file of that path, once. Gives their folder. */
export function generateFiles(name: string, queries: Record<string, string>): Promise<string> {
  return keptFolder(name, async (folder) => {
    const duckDb = await openOracle();
    await duckDb.run(MACROS);
    for (const [path, query] of Object.entries(queries)) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      await duckDb.run(`COPY (${query}) TO ${quoteText(file)}`);
    }
    duckDb.close();
  });
}

/** The `definitions` of a dataset whose tables are these files of a folder. */
export function definitionsOver(folder: string, globs: Record<string, string>): Tpc['definitions'] {
  return (kind, layoutOf = () => '') =>
    Object.entries(globs).map(
      ([table, glob]) =>
        `CREATE ${kind} ${table} ${layoutOf(table)} AS SELECT * FROM ${quoteText(join(folder, glob))}`,
    );
}

/** A list of SQL strings, from words that bars part. */
export const list = (words: string) => `[${words.split('|').map(quoteText)}]`;
