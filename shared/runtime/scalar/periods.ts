type End = number | bigint | null;

const UNKNOWN = -1;

/** SQL's OVERLAPS: 1, 0, or -1 for NULL. A period holds its start, but not its end. */
export function periodsOverlap(a: End, aEnd: End, b: End, bEnd: End): number {
  if (aEnd !== null && (a === null || a > aEnd)) return periodsOverlap(aEnd, a, b, bEnd);
  if (bEnd !== null && (b === null || b > bEnd)) return periodsOverlap(a, aEnd, bEnd, b);
  if (a === null || b === null) return UNKNOWN;
  if (a > b) return periodsOverlap(b, bEnd, a, aEnd);
  if (aEnd === null) return UNKNOWN;
  if (a < b && b < aEnd) return 1;
  if (bEnd === null) return UNKNOWN;
  return a < b ? 0 : 1;
}
