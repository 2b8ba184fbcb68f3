/** The nodes to drop, so that no broken link is left: each time the one with most, or else the later. */
export function nodesToDrop<Node>(
  nodes: readonly Node[],
  broken: readonly (readonly [Node, Node])[],
): Node[] {
  if (broken.length === 0) return [];
  const linksOf = (node: Node) => broken.filter((link) => link.includes(node)).length;
  const worst = nodes.reduce((a, b) => (linksOf(b) >= linksOf(a) ? b : a));
  const rest = broken.filter((link) => !link.includes(worst));
  return [worst, ...nodesToDrop(nodes, rest)];
}
