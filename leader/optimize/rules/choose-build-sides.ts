import type { Join, Plan } from '../../plan/plan.ts';
import type { Estimator } from '../estimate.ts';
import { mirrored } from '../join-kinds.ts';
import type { CarriedText } from '../joins/carried-text.ts';
import { cheapestBuild } from '../joins/join-cost.ts';
import { isJoinTree } from '../joins/join-graph.ts';
import { rewriteInputs } from '../rewrite.ts';

/** The right side is built. Where the left is cheaper to build, the mirrored join does the same. */
export function chooseBuildSides(plan: Plan, estimator: Estimator, textsOf: CarriedText): Plan {
  const gathered = (side: Plan) => (isJoinTree(side) ? textsOf(side) : 0);
  const sideToBuild = (join: Join) => {
    const texts = { left: gathered(join.left), right: gathered(join.right) };
    return cheapestBuild(estimator.join(join), texts, 0).side;
  };
  const visit = (node: Plan): Plan => {
    const flips = node.kind === 'join' && sideToBuild(node) === 'left';
    const result = rewriteInputs(node, visit);
    return flips && result.kind === 'join' ? mirrored(result) : result;
  };
  return visit(plan);
}
