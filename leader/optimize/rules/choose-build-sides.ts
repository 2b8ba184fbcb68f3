import type { Plan } from '../../plan/plan.ts';
import type { Estimator } from '../estimate.ts';
import { mirrored } from '../join-kinds.ts';
import { cheapestBuild } from '../joins/join-cost.ts';
import { rewriteInputs } from '../rewrite.ts';

/** The right side is built. Where the left is cheaper to build, the mirrored join does the same. */
export function chooseBuildSides(plan: Plan, estimator: Estimator): Plan {
  const visit = (node: Plan): Plan => {
    const flips = node.kind === 'join' && cheapestBuild(estimator.join(node), 0).side === 'left';
    const result = rewriteInputs(node, visit);
    return flips && result.kind === 'join' ? mirrored(result) : result;
  };
  return visit(plan);
}
