import { type Check, checkFor } from '../harness/answer.ts';
import type { Row } from '../harness/compare.ts';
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

export function verify({ name, check }: CheckedQuery, rows: readonly Row[], engine: string): void {
  const difference = check(rows);
  if (difference) throw new Error(`Wrong answer to ${name} from ${engine}: ${difference}`);
}

/** The right answers come from a DuckDB of their own, so that finding them warms no timed one. */
export async function withAnswers(
  data: Pick<Tpch, 'definitions'>,
  texts: readonly Omit<CheckedQuery, 'check'>[],
  checkOf = checkFor,
) {
  const oracle = await openOracle();
  for (const view of data.definitions('VIEW')) await oracle.run(view);
  const queries: CheckedQuery[] = [];
  for (const text of texts) queries.push({ ...text, check: await checkOf(oracle, text.sql) });
  oracle.close();
  return queries;
}

export function checkedQueries(tpch: Tpch, numbers: readonly number[]): Promise<CheckedQuery[]> {
  return withAnswers(
    tpch,
    numbers.map((number) => ({ name: `Q${number}`, sql: tpch.query(number) })),
  );
}

export async function prepareQueries(
  tpch: Tpch,
  numbers: readonly number[],
): Promise<BenchQuery[]> {
  const queries = await checkedQueries(tpch, numbers);
  const variants = await withAnswers(
    tpch,
    queries.map(({ name, sql }, at) => ({
      name: `${name} with other literals`,
      sql: withOtherLiterals(numbers[at], sql),
    })),
  );
  return queries.map((query, at) => ({ ...query, variant: variants[at] }));
}
