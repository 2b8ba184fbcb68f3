import { and, or } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { exprKey } from '../../plan/expr-key.ts';
import type { Plan, Shared } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { inputsOf } from '../../plan/walk-plan.ts';
import { isHarmless } from '../guards.ts';
import { bottomUp } from '../rewrite.ts';
import { columnsOf } from '../scope.ts';
import { pushInto } from './push-filters.ts';

/** One reader's conjuncts over the definition's columns, under the columns that they read. */
type Tests = ReadonlyMap<string, readonly Expr[]>;

/**
 * A share need not hold the rows that every reader drops, so it takes the OR of their filters, and
 * each reader keeps its own. There is an OR for each column, since each may go down another way.
 */
export function filterShares(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'share') return node;
    const readers = readersOf(node.body, node.id);
    const implied = [...(readers.at(0)?.keys() ?? [])].flatMap((key) => eitherOf(readers, key));
    return implied.length > 0 ? { ...node, definition: pushInto(node.definition, implied) } : node;
  });
}

function readersOf(plan: Plan, id: number): Tests[] {
  const [leaf, conjuncts] = plan.kind === 'filter' ? [plan.input, plan.conjuncts] : [plan, []];
  if (leaf.kind === 'shared' && leaf.id === id) return [testsOf(leaf, conjuncts)];
  return inputsOf(plan).flatMap((input) => readersOf(input, id));
}

function testsOf({ columns }: Shared, conjuncts: readonly Expr[]): Tests {
  const toDefinition = new Map(
    columns.map(({ id, from, type }) => [id, { kind: 'column', id: from, type } as const]),
  );
  const tests = new Map<string, Expr[]>();
  for (const conjunct of conjuncts.filter(isHarmless)) {
    const test = substitute(conjunct, toDefinition);
    const key = columnsOf(test).toSorted().join();
    tests.set(key, [...(tests.get(key) ?? []), test]);
  }
  return tests;
}

function eitherOf(readers: readonly Tests[], key: string): readonly Expr[] {
  const branches = new Map<string, readonly Expr[]>();
  for (const reader of readers) {
    const tests = reader.get(key);
    if (!tests) return [];
    branches.set(tests.map(exprKey).join(), tests);
  }
  const [first, ...others] = branches.values();
  return others.length === 0 ? first : [or([first, ...others].map(and))];
}
