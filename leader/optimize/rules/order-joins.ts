import type { Plan } from '../../plan/plan.ts';
import type { Estimator } from '../estimate.ts';
import type { CarriedText } from '../joins/carried-text.ts';
import { isJoinTree, JoinGraph } from '../joins/join-graph.ts';
import { JoinTrees } from '../joins/join-trees.ts';
import { cheapestTree } from '../joins/search-joins.ts';
import { rewriteInputs } from '../rewrite.ts';

/**
 * Inner joins commute and associate, and equality is transitive, so any tree that applies every
 * condition gives the same rows. A left, semi, anti or mark join treats each left row by itself, so
 * it may come at any point where the columns that it reads are present. A right join is the
 * mirror of a left one.
 */
export function orderJoins(plan: Plan, estimator: Estimator, textsOf: CarriedText): Plan {
  const visit = (node: Plan): Plan => {
    if (!isJoinTree(node)) return rewriteInputs(node, visit);
    const trees = new JoinTrees(new JoinGraph(node, visit), estimator, textsOf);
    return trees.toPlan(cheapestTree(trees));
  };
  return visit(plan);
}
