/** Items in groups that only ever merge. */
export class DisjointSets<Item> {
  private readonly groupOf = new Map<Item, Item[]>();

  /** Whether they were apart. */
  unite(a: Item, b: Item): boolean {
    const [first, second] = [this.find(a), this.find(b)];
    if (first === second) return false;
    first.push(...second);
    for (const item of second) this.groupOf.set(item, first);
    return true;
  }

  groups(): Item[][] {
    return [...new Set(this.groupOf.values())];
  }

  private find(item: Item): Item[] {
    const group = this.groupOf.get(item) ?? [item];
    this.groupOf.set(item, group);
    return group;
  }
}
