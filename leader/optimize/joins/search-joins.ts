import type { RelationSet } from './join-graph.ts';
import { areLinked, type JoinTree, type JoinTrees } from './join-trees.ts';

const MAX_EXHAUSTIVE_RELATIONS = 12;
/** A dense graph has up to 3^n joins to cost. Past this many, the search gives way to greed. */
const MAX_COSTED_JOINS = 3000;

export function cheapestTree(trees: JoinTrees): JoinTree {
  const isSmall = trees.leaves.length <= MAX_EXHAUSTIVE_RELATIONS;
  return (isSmall ? searchExhaustively(trees) : undefined) ?? searchGreedily(trees);
}

/**
 * Dynamic programming: the best tree for a set of relations joins the best trees of two parts of
 * it. Only connected sets get a tree, so there is none for a graph that needs a cross join.
 */
function searchExhaustively(trees: JoinTrees): JoinTree | undefined {
  const bySize: (readonly JoinTree[])[] = [[], trees.leaves];
  let costed = 0;
  for (let size = 2; size <= trees.leaves.length; size++) {
    const best = new Map<RelationSet, JoinTree>();
    const consider = (a: JoinTree, b: JoinTree) => {
      if ((a.set & b.set) !== 0n || !areLinked(a, b) || ++costed > MAX_COSTED_JOINS) return;
      const tree = trees.combine(a, b);
      if (tree && tree.cost < (best.get(tree.set)?.cost ?? Infinity)) best.set(tree.set, tree);
    };
    for (let smaller = 1; smaller <= size / 2; smaller++) {
      bySize[size - smaller].forEach((a, at) => {
        const others = smaller < size / 2 ? bySize[smaller] : bySize[smaller].slice(at + 1);
        for (const b of others) consider(a, b);
      });
    }
    if (costed > MAX_COSTED_JOINS) return undefined;
    bySize.push([...best.values()]);
  }
  return bySize[trees.leaves.length].at(0);
}

/** Makes the join with the fewest rows, again and again. Cross joins come last. */
function searchGreedily(trees: JoinTrees): JoinTree {
  const joinsOf = (tree: JoinTree, others: readonly JoinTree[], linkedOnly: boolean) =>
    others
      .filter((other) => !linkedOnly || areLinked(tree, other))
      .flatMap((other) => trees.combine(tree, other) ?? []);
  const joinsAmong = (all: readonly JoinTree[], linkedOnly: boolean) =>
    all.flatMap((tree, at) => joinsOf(tree, all.slice(at + 1), linkedOnly));

  let forest = trees.leaves;
  let candidates = joinsAmong(forest, true);
  while (forest.length > 1) {
    const choices = candidates.length > 0 ? candidates : joinsAmong(forest, false);
    const chosen = choices.reduce((a, b) => (b.rows < a.rows ? b : a));
    const isApart = ({ set }: JoinTree) => (set & chosen.set) === 0n;
    const others = forest.filter(isApart);
    candidates = [...candidates.filter(isApart), ...joinsOf(chosen, others, true)];
    forest = [...others, chosen];
  }
  return forest[0];
}
