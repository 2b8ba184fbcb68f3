import type { ColumnId } from '../../plan/expr.ts';
import type { Plan, Projection } from '../../plan/plan.ts';
import { bottomUp } from '../rewrite.ts';
import type { ColumnSet } from '../scope.ts';

/**
 * A DISTINCT finds no two rows alike if its columns include all the keys of a grouping below, and
 * nothing in between repeats a row. INTERSECT and EXCEPT of distinct rows make many such.
 */
export function removeDistincts(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'aggregate' || node.calls.length > 0 || node.keys.length === 0) return node;
    const { input, keys } = node;
    return isUniqueBy(input, sourcesOf(keys)) ? { kind: 'project', input, items: keys } : node;
  });
}

function sourcesOf(items: readonly Projection[]): Set<ColumnId> {
  return new Set(items.flatMap(({ expr }) => (expr.kind === 'column' ? expr.id : [])));
}

function isUniqueBy(plan: Plan, columns: ColumnSet): boolean {
  const isAmong = ({ column }: Projection) => columns.has(column.id);
  switch (plan.kind) {
    case 'aggregate':
      return plan.keys.every(isAmong);
    case 'project':
      return isUniqueBy(plan.input, sourcesOf(plan.items.filter(isAmong)));
    case 'filter':
      return isUniqueBy(plan.input, columns);
    case 'join':
      return (plan.type === 'semi' || plan.type === 'anti') && isUniqueBy(plan.left, columns);
    default:
      return false;
  }
}
