import { defined } from '../../../shared/errors/assert.ts';
import type { JoinTree, JoinTrees } from './join-trees.ts';

/** The exhaustive search may look at 3^n pairs of sets. */
const MAX_EXHAUSTIVE_RELATIONS = 10;

export function cheapestTree(trees: JoinTrees): JoinTree {
  const isSmall = trees.leaves.length <= MAX_EXHAUSTIVE_RELATIONS;
  return (isSmall ? searchExhaustively(trees) : undefined) ?? searchGreedily(trees);
}

/**
 * Dynamic programming: the best tree for a set of relations joins the best trees of two parts of
 * it. Only connected sets get a tree, so there is none for a graph that needs a cross join.
 */
function searchExhaustively(trees: JoinTrees): JoinTree | undefined {
  const best = new Array<JoinTree | undefined>(2 ** trees.leaves.length).fill(undefined);
  const bySize: number[][] = [[], trees.leaves.map((_, at) => 1 << at)];
  for (const [at, leaf] of trees.leaves.entries()) best[1 << at] = leaf;
  const consider = (a: number, b: number, found: number[]) => {
    const tree = trees.combine(defined(best[a], 'tree'), defined(best[b], 'tree'), true);
    const rival = best[a | b];
    if (tree && !rival) found.push(a | b);
    if (tree && (!rival || tree.cost < rival.cost)) best[a | b] = tree;
  };
  for (let size = 2; size <= trees.leaves.length; size++) {
    const found: number[] = [];
    for (let smaller = 1; smaller <= size / 2; smaller++) {
      for (const a of bySize[size - smaller]) {
        for (const b of bySize[smaller]) {
          if ((a & b) === 0 && (smaller < size / 2 || a < b)) consider(a, b, found);
        }
      }
    }
    bySize.push(found);
  }
  return best.at(-1);
}

/** Makes the join with the fewest rows, again and again. Cross joins come last. */
function searchGreedily(trees: JoinTrees): JoinTree {
  const joinsAmong = (all: readonly JoinTree[], mustLink: boolean) =>
    all.flatMap((a, at) => all.slice(at + 1).flatMap((b) => trees.combine(a, b, mustLink) ?? []));
  let forest = trees.leaves;
  let candidates = joinsAmong(forest, true);
  while (forest.length > 1) {
    const choices = candidates.length > 0 ? candidates : joinsAmong(forest, false);
    const chosen = choices.reduce((a, b) => (b.rows < a.rows ? b : a));
    const isApart = ({ set }: JoinTree) => (set & chosen.set) === 0n;
    const others = forest.filter(isApart);
    const added = others.flatMap((other) => trees.combine(chosen, other, true) ?? []);
    candidates = [...candidates.filter(isApart), ...added];
    forest = [...others, chosen];
  }
  return forest[0];
}
