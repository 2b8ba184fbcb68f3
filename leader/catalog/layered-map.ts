const MIN_RECENT = 32;

/**
 * An immutable map, in order of insertion. Its versions share the bulk of their entries, so a
 * change costs about the square root of its size.
 */
export class LayeredMap<Value> {
  private listed: readonly Value[] | undefined;

  constructor(
    private readonly bulk: ReadonlyMap<string, Value> = new Map(),
    private readonly recent: ReadonlyMap<string, Value | undefined> = new Map(),
  ) {}

  get(key: string): Value | undefined {
    return this.recent.has(key) ? this.recent.get(key) : this.bulk.get(key);
  }

  /** A key with an undefined value is removed. */
  with(entries: readonly (readonly [string, Value | undefined])[]): LayeredMap<Value> {
    if (entries.length === 0) return this;
    const next = new LayeredMap(this.bulk, new Map([...this.recent, ...entries]));
    const isThin = next.recent.size <= Math.max(MIN_RECENT, Math.sqrt(this.bulk.size));
    return isThin ? next : new LayeredMap(next.merged());
  }

  values(): readonly Value[] {
    this.listed ??= [...this.merged().values()];
    return this.listed;
  }

  private merged(): Map<string, Value> {
    const all = new Map(this.bulk);
    for (const [key, value] of this.recent) {
      if (value === undefined) all.delete(key);
      else all.set(key, value);
    }
    return all;
  }
}
