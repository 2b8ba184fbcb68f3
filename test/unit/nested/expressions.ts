import { expect } from 'vitest';
import { bind } from '../../../leader/bind/binder.ts';
import { Ids } from '../../../leader/plan/plan.ts';
import { parse } from '../../../leader/sql/parser.ts';
import { outcome } from '../functions/evaluate.ts';

export function boundExpression(sql) {
  const { statement } = parse(`SELECT ${sql}`);
  return bind(statement, { catalog: {}, ids: new Ids(), parameters: [] }).query.plan.items[0].expr;
}

/** The value of an expression as text, or `error` and the SQLSTATE. */
export const answer = (sql) => outcome(() => boundExpression(sql));

/** Each case is an expression, or a pair of Shoal's and DuckDB's. */
export async function expectSame(oracle, cases) {
  const pairs = cases.map((each) => (Array.isArray(each) ? each : [each, each]));
  const [row] = await oracle.rows(`SELECT ${pairs.map(([, theirs]) => `(${theirs})::VARCHAR`)}`);
  for (const [at, [ours]] of pairs.entries()) expect.soft(answer(ours), ours).toBe(row[at]);
}
