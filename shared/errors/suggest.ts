import { distance } from 'fastest-levenshtein';

/** A hint that names the candidate nearest to a mistyped name, if any is near enough. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const typed = name.toLowerCase();
  let nearest: string | undefined;
  // Two edits cover a swap of neighbours, but would turn a very short name into any other.
  let allowed = typed.length <= 3 ? 1 : Math.max(2, Math.floor(typed.length / 3));
  for (const candidate of candidates) {
    const edits = distance(typed, candidate.toLowerCase());
    if (edits > allowed) continue;
    nearest = candidate;
    allowed = edits - 1;
  }
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}
