import { columnRef, compare } from '../plan/build-expr.ts';
import type { Plan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import { bindArms } from './bind-union.ts';
import type { Binder } from './binder.ts';
import { numbered } from './build.ts';
import { distinctRows, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';

/**
 * INTERSECT is a semi join on all columns, and EXCEPT an anti join. With ALL, each side numbers the
 * copies of a row, so that the third on the left matches only a third on the right.
 */
export function bindSetOperation(binder: Binder, syntax: ast.SetOperation, outer: Scope): Relation {
  const { kind, all } = syntax;
  const arms = bindArms(binder, [syntax.left, syntax.right], outer, kind.toUpperCase());
  const output = outputOf(arms[0].plan);
  const [left, right] = all
    ? arms.map(({ plan, columns }) => numbered(binder, plan, columns, []).plan)
    : [distinctRows(arms[0].plan, output), arms[1].plan];
  const others = outputOf(right);
  const conditions = outputOf(left).map((column, index) =>
    compare('notDistinct', columnRef(column), columnRef(others[index])),
  );
  const type = kind === 'intersect' ? 'semi' : 'anti';
  const plan: Plan = { kind: 'join', type, left, right, keys: [], conditions };
  return { plan, output };
}
