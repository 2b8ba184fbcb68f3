import { isVolatile } from '../functions/properties.ts';
import type { PhysicalPlan } from './physical-plan.ts';

/**
 * The plan with every node making all of its rows, if it reads DISTSTYLE ALL tables alone and would
 * give the same rows each time.
 */
export function replicated(plan: PhysicalPlan): PhysicalPlan | undefined {
  switch (plan.kind) {
    case 'scan':
      return plan.source.distribution?.style === 'all' ? { ...plan, everywhere: true } : undefined;
    case 'filter':
      return plan.conjuncts.some(isVolatile) ? undefined : overReplicated(plan);
    case 'project':
      return plan.items.some(({ expr }) => isVolatile(expr)) ? undefined : overReplicated(plan);
    case 'join': {
      const exprs = [...plan.keys.map((key) => key.probe), ...plan.conditions];
      return plan.build.everywhere && !exprs.some(isVolatile) ? overReplicated(plan) : undefined;
    }
    default:
      return undefined;
  }
}

function overReplicated(step: PhysicalPlan & { kind: 'filter' | 'project' | 'join' }) {
  const input = replicated(step.input);
  return input && { ...step, input };
}
