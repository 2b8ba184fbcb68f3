import { expect, test, vi } from 'vitest';
import { optimize, RULE_NAMES } from '../../leader/optimize/optimize.ts';
import { printPlan } from '../../leader/plan/print-plan.ts';
import { INTEGER } from '../../shared/types/sql-type.ts';
import { Random } from '../sql/fuzz/random.ts';
import { bindOver } from './bind-over.ts';
import { Raised, resultOf, TooLarge } from './meaning.ts';
import { COLUMNS, QueryWriter, TABLES } from './random-queries.ts';

const QUERIES = Number(process.env.SHOAL_PLAN_QUERIES ?? 200);

/** The meaning of a longer one takes too long to work out. */
const MAX_QUERY_LENGTH = 1200;

vi.stubEnv('SHOAL_CHECK_PLANS', '1');

/** A few rows, under statistics that have nothing to do with them. */
function randomTable(name, writer) {
  const value = () => writer.pick([null, 0n, 1n, 1n, 2n, 3n]);
  const rows = Array.from({ length: writer.pick([0, 2, 3, 4, 5, 5]) }, () => COLUMNS.map(value));
  const columns = COLUMNS.map((column) => {
    const statistics = { distinctCount: writer.pick([undefined, 3, 10_000]) };
    return { name: column, type: INTEGER, statistics };
  });
  return { name, rows, columns, rowCount: writer.pick([1, 50, 5000, 1e7]) };
}

function outcomeOf(query) {
  try {
    return resultOf(query).sort();
  } catch (error) {
    if (error instanceof Raised) return error.message;
    if (error instanceof TooLarge) return undefined;
    throw error;
  }
}

test('no rule changes what a query means, whatever the statistics and the other rules', () => {
  const changed = new Set();
  for (let seed = 1; seed <= QUERIES; seed++) {
    const writer = new QueryWriter(new Random(seed));
    const tables = new Map(TABLES.map((name) => [name, randomTable(name, writer)]));
    let sql = writer.query();
    while (sql.length > MAX_QUERY_LENGTH) sql = writer.query();
    const { query, ids } = bindOver(sql, (name) => tables.get(name));
    const expected = outcomeOf(query);
    // An error may go away with the rows or the column that raised it.
    if (!Array.isArray(expected)) continue;

    let before = printPlan(query.plan);
    const onRule = (rule, plan) => {
      const after = printPlan(plan);
      if (after === before) return;
      const story = `${rule}, seed ${seed}: ${sql}\n\n${before}\n\n${after}\n`;
      before = after;
      const outcome = outcomeOf({ ...query, plan });
      // Once unnested, a subquery inside another runs even if no row asks for the outer one.
      if (!outcome || outcome === 'more than one row') return;
      expect(outcome, story).toEqual(expected);
      changed.add(rule);
    };
    const disabledRules = new Set(
      RULE_NAMES.filter(() => seed % 2 === 0 && writer.random.chance(0.3)),
    );
    optimize(query, ids, { disabledRules, onRule });
  }
  expect([...changed]).toEqual(
    expect.arrayContaining(['order-joins', 'push-join-keys', 'carry-constants', 'limit-windows']),
  );
});
