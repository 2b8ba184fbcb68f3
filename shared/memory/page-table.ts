import { lowestBit } from '../vectors/bits.ts';
import type { Ledger } from './ledger.ts';

export const PAGE_BYTES = 16 * 1024;

/** An owner's low 32 bits name it. Those above are the account that its pages are charged to. */
const ACCOUNT_UNIT = 2 ** 32;

export function accountOf(owner: number): number {
  return Math.floor(owner / ACCOUNT_UNIT);
}

/** The first pages of the three parts of a pool, in each of which the lowest pages are taken first. */
export type Zones = readonly [first: 0, second: number, third: number];

const PAGES_IN_USE = 0;
const LAST_OWNER = 1;
/** For each zone, the furthest end of a run that started in it. */
const ZONE_ENDS = 2;
const HEADER_WORDS = 5;

/** The bits of one word of the bitmap that stand for pages `start` to `end`. */
function maskOf(word: number, start: number, end: number): number {
  const low = Math.max(start - word * 32, 0);
  const high = Math.min(end - word * 32, 32);
  return (-1 >>> (32 - (high - low))) << low;
}

/**
 * Which pages are taken, and by whom. Every thread works on the same shared words, without locks:
 * a run of pages is claimed by compare-and-swap on a bitmap, and its first page names its owner.
 */
export class PageTable {
  private readonly header: Int32Array;
  private readonly taken: Int32Array;
  private readonly owners: Int32Array;
  private readonly lengths: Int32Array;

  static bytesFor(pages: number): number {
    return 4 * (HEADER_WORDS + 2 * pages + Math.ceil(pages / 32));
  }

  constructor(
    memory: SharedArrayBuffer,
    pages: number,
    private readonly zones: Zones,
    private readonly ledger: Ledger,
  ) {
    const words = new Int32Array(memory);
    this.header = words.subarray(0, HEADER_WORDS);
    this.owners = words.subarray(HEADER_WORDS, HEADER_WORDS + pages);
    this.lengths = words.subarray(HEADER_WORDS + pages, HEADER_WORDS + 2 * pages);
    this.taken = words.subarray(HEADER_WORDS + 2 * pages);
  }

  pagesInUse(): number {
    return Atomics.load(this.header, PAGES_IN_USE);
  }

  /** No more than this many have ever been taken. */
  pagesTouched(): number {
    let [pages, reached] = [0, 0];
    for (const [zone, start] of this.zones.entries()) {
      const end = Atomics.load(this.header, ZONE_ENDS + zone);
      pages += Math.max(end - Math.max(reached, start), 0);
      reached = Math.max(reached, end);
    }
    return pages;
  }

  newOwner(account: number): number {
    // Zero marks a page that starts no run, so the count steps over it when it wraps.
    const name = (Atomics.add(this.header, LAST_OWNER, 1) + 1) >>> 0;
    return name === 0 ? this.newOwner(account) : account * ACCOUNT_UNIT + name;
  }

  /** Takes the lowest run that fits between two pages, since low pages are the warm ones. */
  claim(count: number, owner: number, from: number, to: number): number | undefined {
    let start = this.seek(from, to, -1);
    while (start + count <= to) {
      const end = this.seek(start, start + count, 0);
      if (end === start + count && this.take(start, end)) {
        this.lengths[start] = count;
        Atomics.store(this.owners, start, owner | 0);
        this.ledger.charge(accountOf(owner), count);
        Atomics.add(this.header, PAGES_IN_USE, count);
        this.raise(ZONE_ENDS + this.zones.findLastIndex((first) => first <= start), end);
        return start;
      }
      start = this.seek(end === start + count ? start : end, to, -1);
    }
    return undefined;
  }

  /** Does nothing if the run is no longer the owner's. */
  free(start: number, owner: number): void {
    if (Atomics.compareExchange(this.owners, start, owner | 0, 0) !== (owner | 0)) return;
    const count = this.lengths[start];
    this.ledger.charge(accountOf(owner), -count);
    Atomics.sub(this.header, PAGES_IN_USE, count);
    this.untake(start, start + count);
  }

  freeAll(owner: number): void {
    const name = owner | 0;
    for (const [from, to] of this.spansUsed()) {
      const owners = this.owners.subarray(0, to);
      for (let at = owners.indexOf(name, from); at >= 0; at = owners.indexOf(name, at + 1)) {
        this.free(at, owner);
      }
    }
  }

  /** The pages of all other owners. */
  pagesBeside(owners: readonly number[]): number {
    const names = new Set(owners.map((owner) => owner | 0));
    let pages = this.pagesInUse();
    for (const [from, to] of this.spansUsed()) {
      for (let at = from; at < to; at++) if (names.has(this.owners[at])) pages -= this.lengths[at];
    }
    return pages;
  }

  /** Where runs have ever started. */
  private spansUsed(): (readonly [from: number, to: number])[] {
    const { header, zones } = this;
    return zones.map((start, zone) => [
      start,
      Math.min(Atomics.load(header, ZONE_ENDS + zone), zones.at(zone + 1) ?? Infinity),
    ]);
  }

  /** The first page whose bit differs from those of `skipped` (0 or -1), or else `to`. */
  private seek(from: number, to: number, skipped: number): number {
    const { taken } = this;
    for (let page = from; page < to; page = (page | 31) + 1) {
      const bits = (taken[page >>> 5] ^ skipped) >>> (page & 31);
      if (bits !== 0) return Math.min(page + lowestBit(bits), to);
    }
    return to;
  }

  private take(start: number, end: number): boolean {
    for (let word = start >>> 5; word * 32 < end; ) {
      const mask = maskOf(word, start, end);
      const seen = Atomics.load(this.taken, word);
      if ((seen & mask) !== 0) {
        if (word * 32 > start) this.untake(start, word * 32);
        return false;
      }
      if (Atomics.compareExchange(this.taken, word, seen, seen | mask) === seen) word++;
    }
    return true;
  }

  private untake(start: number, end: number): void {
    for (let word = start >>> 5; word * 32 < end; word++) {
      Atomics.and(this.taken, word, ~maskOf(word, start, end));
    }
  }

  private raise(mark: number, page: number): void {
    let seen = Atomics.load(this.header, mark);
    while (seen < page) seen = Atomics.compareExchange(this.header, mark, seen, page);
  }
}
