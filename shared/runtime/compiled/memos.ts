import type { Allocator } from '../../memory/allocator.ts';
import { zero } from '../../memory/copy-bytes.ts';
import type { Counters } from '../../task/stream-report.ts';
import type { TextVector } from '../../vectors/vector.ts';
import { grown } from './columns.ts';

const MAX_NUMBER_CODES = 1 << 20;
// Dictionaries change with each morsel, and the memo is then wiped.
const MAX_TEXT_CODES = 1 << 18;
const MAX_PLAIN_CODES = (1 << 16) + 1;
/** Stands for a code's group while that is being looked up. */
const PICKED = -1;

/** The bits of an outcome. */
export const TRUE = 1;
export const VALID = 2;
export const JUDGED = 4;

/** A predicate's outcome for each entry of a text vector, and for NULL; zero until a row asks. */
export class EntryMemo {
  private outcomes: Uint8Array = new Uint8Array(0);
  private vector: TextVector | undefined;
  private readonly memory: Allocator;

  constructor(memory: Allocator) {
    this.memory = memory;
  }

  outcomesFor(vector: TextVector): Uint8Array {
    if (vector !== this.vector) {
      const entries = vector.offsets.length;
      if (entries > this.outcomes.length) {
        this.outcomes = grown(this.outcomes, entries, this.memory);
      }
      zero(this.outcomes, entries);
      this.vector = vector;
    }
    return this.outcomes;
  }
}

/**
 * A short cut past the group table for keys of few values: dictionary entries and small ranges
 * combine into one code, which indexes the groups that were looked up before.
 */
export class GroupMemo {
  /** For each code, its group's number plus one, or zero. */
  known: Int32Array = new Int32Array(0);
  /** The code of each row of the current batch. */
  readonly codes: Int32Array;
  private vectors: readonly TextVector[] | undefined;
  private usable = false;
  private readonly numberCodes: number;
  private readonly memory: Allocator;

  constructor(numberCodes: number, codes: Int32Array, memory: Allocator) {
    this.codes = codes;
    this.numberCodes = numberCodes;
    this.memory = memory;
  }

  counters(): Counters {
    return this.known.length > 0 ? { CodeTables: 1 } : {};
  }

  /** Whether the codes are few enough, with these as the text keys. */
  suits(vectors: readonly TextVector[]): boolean {
    if (this.vectors?.every((vector, index) => vector === vectors[index])) return this.usable;
    this.vectors = vectors;
    // A vector has one more offset than entries, which leaves a code for NULL.
    const codes = vectors.reduce((count, { offsets }) => count * offsets.length, this.numberCodes);
    // Without a dictionary, only a join meets an entry twice.
    const most = vectors.every((vector) => vector.codes) ? MAX_TEXT_CODES : MAX_PLAIN_CODES;
    this.usable = codes <= (vectors.length > 0 ? most : MAX_NUMBER_CODES);
    if (!this.usable) return false;
    zero(this.known, codes);
    if (codes > this.known.length) this.known = grown(this.known, codes, this.memory);
    return true;
  }

  /** Lists in `firsts` one of the unknown `rows` for each code, and counts those. `learn` follows. */
  pickFirsts(rows: Int32Array, count: number, firsts: Int32Array): number {
    const { known, codes } = this;
    let picked = 0;
    for (let at = 0; at < count; at++) {
      const code = codes[rows[at]];
      firsts[picked] = rows[at];
      picked += +(known[code] === 0);
      known[code] = PICKED;
    }
    return picked;
  }

  learn(firsts: Int32Array, count: number, groups: Int32Array): void {
    const { known, codes } = this;
    for (let at = 0; at < count; at++) known[codes[firsts[at]]] = groups[firsts[at]] + 1;
  }

  /** Gives rows the groups that were learnt for their codes. */
  recall(rows: Int32Array, count: number, groups: Int32Array): void {
    const { known, codes } = this;
    for (let at = 0; at < count; at++) groups[rows[at]] = known[codes[rows[at]]] - 1;
  }

  forget(): void {
    this.vectors = undefined;
  }
}
