import type { Plan } from '../../plan/plan.ts';
import { inputsOf } from '../../plan/walk-plan.ts';
import type { Estimator } from '../estimate.ts';

/** What a plan could give if every filter passed every row, and every join every pair. */
export function mostRows(plan: Plan, estimator: Estimator): number {
  const most = (input: Plan) => mostRows(input, estimator);
  switch (plan.kind) {
    case 'scan':
    case 'values':
      return estimator.rows(plan);
    case 'filter':
    case 'project':
    case 'sort':
    case 'window':
      return most(plan.input);
    case 'aggregate':
      return plan.keys.length === 0 ? 1 : most(plan.input);
    case 'limit':
      return Math.min(most(plan.input), plan.limit ?? Infinity);
    case 'join':
      return (most(plan.left) + 1) * (most(plan.right) + 1);
    case 'union':
      return inputsOf(plan).reduce((rows, input) => rows + most(input), 0);
    case 'share':
      return most(plan.body);
    case 'shared':
      return most(estimator.definition(plan.id));
    case 'unnest':
    case 'recursive':
    case 'lastRows':
      return Infinity;
  }
}
