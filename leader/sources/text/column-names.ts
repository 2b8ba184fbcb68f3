/** Names that differ even where case is ignored. One that is taken gets a number, as in `a_1`. */
export function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const uses = new Map<string, number>();
  return names.map((name) => {
    const key = name.toLowerCase();
    let count = uses.get(key) ?? 0;
    while (count > 0 && given.has(`${key}_${count}`)) count++;
    uses.set(key, count + 1);
    return count === 0 ? name : `${name}_${count}`;
  });
}
