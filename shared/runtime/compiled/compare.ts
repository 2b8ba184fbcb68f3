// Each comparison gives a negative number, zero or a positive number.

const MICROS_PER_DAY = 86_400_000_000;

export function equalText(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): boolean {
  const length = aEnd - aStart;
  if (length !== bEnd - bStart) return false;
  for (let at = 0; at < length; at++) if (a[aStart + at] !== b[bStart + at]) return false;
  return true;
}

export function orderText(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const length = Math.min(aEnd - aStart, bEnd - bStart);
  for (let at = 0; at < length; at++) {
    const difference = a[aStart + at] - b[bStart + at];
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

export function orderIntervals(
  aMonths: number,
  aDays: number,
  aMicros: number,
  bMonths: number,
  bDays: number,
  bMicros: number,
): number {
  const aRest = aMicros % MICROS_PER_DAY;
  const bRest = bMicros % MICROS_PER_DAY;
  const carried = (aMicros - aRest) / MICROS_PER_DAY - (bMicros - bRest) / MICROS_PER_DAY;
  const days = (aMonths - bMonths) * 30 + (aDays - bDays) + carried;
  // Rounding sets in only far from zero, where it cannot change the sign.
  return days * MICROS_PER_DAY + (aRest - bRest);
}
