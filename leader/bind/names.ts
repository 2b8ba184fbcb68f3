/** Case is ignored, unless that leaves a choice which the exact spelling settles. */
export function matchName<Item>(
  items: readonly Item[],
  name: string,
  nameOf: (item: Item) => string | undefined,
): Item[] {
  const folded = name.toLowerCase();
  const matches = items.filter((item) => nameOf(item)?.toLowerCase() === folded);
  const exact = matches.length > 1 ? matches.filter((item) => nameOf(item) === name) : matches;
  return exact.length > 0 ? exact : matches;
}
