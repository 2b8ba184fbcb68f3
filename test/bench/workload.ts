import { type Check, checkFor } from '../harness/answer.ts';
import { openOracle } from '../harness/duckdb.ts';
import type { Tpch } from '../tpch/data.ts';
import { withOtherLiterals } from '../tpch/variants.ts';

export interface CheckedQuery {
  readonly name: string;
  readonly sql: string;
  readonly check: Check;
}

export interface BenchQuery extends CheckedQuery {
  /** The same query with other literals. */
  readonly variant: CheckedQuery;
}

/** The right answers come from a DuckDB of their own, so that finding them warms no timed one. */
export async function prepareQueries(tpch: Tpch, numbers: readonly number[]) {
  const oracle = await openOracle();
  for (const view of tpch.definitions('VIEW')) await oracle.run(view);
  const checked = async (name: string, sql: string) => ({
    name,
    sql,
    check: await checkFor(oracle, sql),
  });
  const queries: BenchQuery[] = [];
  for (const number of numbers) {
    const sql = tpch.query(number);
    const variant = await checked(`Q${number} with other literals`, withOtherLiterals(number, sql));
    queries.push({ ...(await checked(`Q${number}`, sql)), variant });
  }
  oracle.close();
  return queries;
}
