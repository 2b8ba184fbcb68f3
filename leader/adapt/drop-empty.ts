import type { Finished } from '../distribute/observed.ts';
import { ROLES } from '../optimize/join-kinds.ts';
import { topDown } from '../optimize/rewrite.ts';
import { memoised } from '../optimize/scope.ts';
import type { Plan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';

/** Drops the work that can give no rows, now that some saves have turned out to have none. */
export function dropEmpty(root: Plan, finished: ReadonlyMap<number, Finished>): Plan {
  const isEmpty = memoised((plan: Plan): boolean => {
    switch (plan.kind) {
      case 'shared':
        return finished.get(plan.id)?.rows === 0;
      case 'filter':
      case 'project':
      case 'sort':
      case 'limit':
      case 'window':
      case 'unnest':
        return isEmpty(plan.input);
      case 'aggregate':
        return plan.keys.length > 0 && isEmpty(plan.input);
      case 'join': {
        const { left, right } = ROLES[plan.type];
        const lacksLeft = isEmpty(plan.left);
        const lacksRight = isEmpty(plan.right);
        return (
          (lacksLeft || left.needsMatch) &&
          (lacksRight || right.needsMatch) &&
          (lacksLeft || lacksRight)
        );
      }
      case 'union':
        return plan.inputs.every((arm) => isEmpty(arm.plan));
      case 'share':
        return isEmpty(plan.body);
      case 'scan':
      case 'values':
      case 'recursive':
      case 'lastRows':
        return false;
    }
  });
  return topDown(root, (plan) => {
    if (plan.kind === 'shared') return plan;
    if (isEmpty(plan)) return { kind: 'values', columns: outputOf(plan), rows: [] };
    if (plan.kind !== 'union') return plan;
    return { ...plan, inputs: plan.inputs.filter((arm) => !isEmpty(arm.plan)) };
  });
}
