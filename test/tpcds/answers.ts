import { type Check, checkFor } from '../harness/answer.ts';
import { openOracle } from '../harness/duckdb.ts';
import type { Tpc } from '../tpc/data.ts';

/** For each query, a check of its rows against DuckDB's. */
export async function expectedAnswers(tpcds: Tpc, numbers: readonly number[]) {
  const oracle = await openOracle();
  for (const view of tpcds.definitions('VIEW')) await oracle.run(view);
  const checks = new Map<number, Check>();
  for (const number of numbers) checks.set(number, await checkFor(oracle, tpcds.query(number)));
  oracle.close();
  return checks;
}
