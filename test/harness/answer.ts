import { findDifference, type Row } from './compare.ts';
import type { Oracle } from './duckdb.ts';
import { orderKeys, withoutLimit } from './ordering.ts';

/** Describes what is wrong with the rows given for one query, if anything is. */
export type Check = (rows: readonly Row[]) => string | undefined;

/** Asks the oracle once, and gives a check that accepts every right answer to the query. */
export async function checkFor(oracle: Oracle, query: string): Promise<Check> {
  const { sql, ...window } = withoutLimit(query);
  const expected = await oracle.query(sql);
  const keys = orderKeys(sql, expected.names);
  return (rows) => findDifference(rows, expected, { keys, ...window });
}
