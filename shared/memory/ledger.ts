import { ShoalError } from '../errors/shoal-error.ts';

/** Account 0 is charged for what belongs to no query, such as cached columns. */
export const NO_ACCOUNT = 0;
export const ACCOUNTS = 4096;

/** An account's words. All but the first and the last count pages. */
const IS_OPEN = 0;
const USED = 1;
const PEAK = 2;
const GRANT = 3;
const CAP = 4;
const CEILING = 5;
const READ_AHEAD = 6;
const SAVED_KIB = 7;
const WORDS = 8;
/** Account 0 is always open, so its first word holds the end of those that have been used. */
const END = 0;

export interface Account {
  readonly used: number;
  readonly peak: number;
  readonly grant: number;
  /** It spills to stay under `cap`, and fails rather than pass `ceiling`. */
  readonly cap: number;
  readonly ceiling: number;
}

/** How many pages each query of a node holds. Every thread charges it; the main one opens accounts. */
export class Ledger {
  static readonly BYTES = 4 * ACCOUNTS * WORDS;
  private readonly words: Int32Array;

  constructor(memory: SharedArrayBuffer) {
    this.words = new Int32Array(memory);
  }

  open(): number {
    const { words } = this;
    for (let account = 1; account < ACCOUNTS; account++) {
      if (words[account * WORDS + IS_OPEN] === 1) continue;
      words.fill(0, account * WORDS, (account + 1) * WORDS);
      words[account * WORDS + IS_OPEN] = 1;
      words[END] = Math.max(words[END], account + 1);
      return account;
    }
    throw new ShoalError('insufficientResources', `a node runs at most ${ACCOUNTS - 1} queries`);
  }

  close(account: number): void {
    this.words.fill(0, account * WORDS, (account + 1) * WORDS);
  }

  setLimits(account: number, { grant, cap, ceiling }: Omit<Account, 'used' | 'peak'>): void {
    this.words[account * WORDS + CEILING] = ceiling;
    this.words[account * WORDS + GRANT] = grant;
    this.words[account * WORDS + CAP] = cap;
  }

  /** `pages` is negative for a refund. */
  charge(account: number, pages: number): void {
    const at = account * WORDS;
    const used = Atomics.add(this.words, at + USED, pages) + pages;
    const held = used - this.words[at + READ_AHEAD];
    let peak = Atomics.load(this.words, at + PEAK);
    while (peak < held) peak = Atomics.compareExchange(this.words, at + PEAK, peak, held);
  }

  countReadAhead(account: number, pages: number): void {
    this.words[account * WORDS + READ_AHEAD] += pages;
  }

  /** Gives the new count of the account's saved rows that are in memory. */
  countSaved(account: number, kib: number): number {
    return Atomics.add(this.words, account * WORDS + SAVED_KIB, kib) + kib;
  }

  /** Cached columns that scans are using cannot give way, so they are as good as granted. */
  setPinned(pages: number): void {
    this.words[NO_ACCOUNT * WORDS + GRANT] = pages;
  }

  read(account: number): Account {
    const { words } = this;
    const at = account * WORDS;
    const used = Atomics.load(words, at + USED);
    return {
      used,
      peak: words[at + PEAK],
      grant: words[at + GRANT],
      cap: words[at + CAP],
      ceiling: words[at + CEILING],
    };
  }

  /** The pages of all queries but one. If which is not known, the largest is left out. */
  usedByOthers(account: number): number {
    const held = Array.from({ length: this.words[END] }, (_, each) =>
      each === NO_ACCOUNT ? 0 : this.read(each).used,
    );
    const own = account === NO_ACCOUNT ? Math.max(0, ...held) : held[account];
    return held.reduce((sum, pages) => sum + pages, -own);
  }

  /** Over all queries: the pages that they hold, and those that they hold or were granted. */
  totals(): { readonly used: number; readonly spokenFor: number } {
    const { words } = this;
    let used = words[NO_ACCOUNT * WORDS + GRANT];
    let spokenFor = used;
    for (let at = WORDS; at < words[END] * WORDS; at += WORDS) {
      const held = Atomics.load(words, at + USED);
      used += held;
      spokenFor += Math.max(held, words[at + GRANT]);
    }
    return { used, spokenFor };
  }
}
