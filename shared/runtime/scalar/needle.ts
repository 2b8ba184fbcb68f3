const TABLE_SIZE = 1024;
const MAX_SHIFT = 255;

function pairHash(first: number, second: number): number {
  return ((first << 5) ^ second) & (TABLE_SIZE - 1);
}

/** Whether `bytes` holds all of `part` at `at`. The caller has checked that there is room. */
export function holdsAt(bytes: Uint8Array, at: number, part: Uint8Array): boolean {
  for (let index = 0; index < part.length; index++) {
    if (bytes[at + index] !== part[index]) return false;
  }
  return true;
}

/**
 * Bytes prepared for Horspool's search, on pairs of bytes. In prose most pairs are not in the
 * needle, so the longest skip sits on a branch that predicts well and loads need not wait in line.
 */
export class Needle {
  private readonly part: Uint8Array;
  /** For a pair that ends the window, one more than the shift that aligns it; 0 if none does. */
  private readonly shifts = new Uint8Array(TABLE_SIZE);

  constructor(part: Uint8Array) {
    this.part = part;
    for (let at = 1; at < part.length; at++) {
      this.shifts[pairHash(part[at - 1], part[at])] = Math.min(part.length - at, MAX_SHIFT);
    }
  }

  /** Where the first occurrence ends, or -1. */
  endOfFirst(bytes: Uint8Array, start: number, end: number): number {
    const { part, shifts } = this;
    const reach = part.length - 1;
    if (reach === 0) {
      const only = part[0];
      for (let at = start; at < end; at++) if (bytes[at] === only) return at + 1;
      return -1;
    }
    for (let last = start + reach; last < end; ) {
      const shift = shifts[pairHash(bytes[last - 1], bytes[last])];
      if (shift === 0) last += reach;
      else if (shift > 1) last += shift - 1;
      else if (holdsAt(bytes, last - reach, part)) return last + 1;
      else last++;
    }
    return -1;
  }
}
