/** A link, up to four slots, a flag, and an entry while it is built. */
const BYTES_PER_ROW = 25;

const MAX_SPAN = 2 ** 27;
/** Keys index a table directly if they span no more than this, or than so many for each row. */
const SMALL_SPAN = 2 ** 18;
const MAX_SPAN_PER_ROW = 4;
/** Sparser keys are ranked, at two bits for each value of their span. */
const MAX_RANKED_SPAN_PER_ROW = 512;
const RANKED_VALUES_PER_SLOT = 16;
/** A key filter's bitmap is exact and needs no hash, so it may be sparse, if it is quick to clear. */
const SMALL_BITMAP_BITS = 2 ** 24;
const MAX_BITMAP_BITS_PER_KEY = 1024;

/** At most what a hashed join table of these saved rows takes. Each column may have a validity. */
export function tableBytes(rows: number, valueBytes: number, columns: number): number {
  return valueBytes + rows * (BYTES_PER_ROW + columns);
}

/** How a join finds one integer key, among keys that span so many values. */
export function indexingOf(rows: number, span: number, affordableSlots = Infinity) {
  const isWithin = (limit: number) => span <= Math.min(limit, MAX_SPAN);
  if (span <= SMALL_SPAN || isWithin(Math.min(rows * MAX_SPAN_PER_ROW, affordableSlots)))
    return 'byKey';
  const affordable = (affordableSlots - rows) * RANKED_VALUES_PER_SLOT;
  return isWithin(Math.min(rows * MAX_RANKED_SPAN_PER_ROW, affordable)) ? 'byRank' : 'byHash';
}

/** The part of that index which grows with the span. */
export function spanBytes(rows: number, span: number): number {
  const slots = { byKey: span, byRank: span / RANKED_VALUES_PER_SLOT, byHash: 0 };
  return slots[indexingOf(rows, span)] * Int32Array.BYTES_PER_ELEMENT;
}

export function suitsBitmap(keys: number, span: number): boolean {
  return span <= Math.min(Math.max(SMALL_BITMAP_BITS, keys * MAX_BITMAP_BITS_PER_KEY), MAX_SPAN);
}
