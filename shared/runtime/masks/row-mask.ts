import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { lowestBit } from '../../vectors/bits.ts';
import {
  BATCH_ROWS,
  type FixedVector,
  type TextVector,
  type Vector,
} from '../../vectors/vector.ts';
import { type Site, sitesOf } from '../../wasm/sites.ts';
import { JUDGED, TRUE } from '../compiled/memos.ts';
import type { LikePattern } from '../scalar/like.ts';
import { signsOf } from '../scalar/look-ahead.ts';
import { type MaskKernel, maskKernels, PLACES, SMALL_SET_BITS, WORD_ROWS } from './kernels.ts';

/** The most rows in a mask. Those that pass fill batches that one batch's survivors would not. */
export const MASK_ROWS = 16 * BATCH_ROWS;
/** Listing writes a little past the last row. */
export const MASK_LIST_LENGTH = MASK_ROWS + WORD_ROWS;
const MIN_SEARCHED_SHARE = 1 / 4;
const MAX_ENTRIES = 8192;
/** A set of up to this size goes to the column; the column's rows go to a larger one. */
const MAX_COPIED_SET_BYTES = 8192;

/** Where things go in a site's room. */
const SPOTS = { mask: 0, small: 4096, first: 16 << 10, second: 288 << 10 };

/** Integers as bits: `value - min` is bit `i & 31` of word `i >>> 5`, and a clear bit follows `max`. */
export interface BitSet {
  readonly bits: Int32Array;
  readonly min: number;
  readonly max: number;
}

type Elements = FixedVector['values'] | Uint8Array | Uint16Array;

const siteOf = sitesOf(maskKernels);
const bounds = new Float64Array(2);
const entryBits = new Int32Array(MAX_ENTRIES / 32 + 1);

function bySize<Name extends MaskKernel>({ BYTES_PER_ELEMENT: size }: Elements, names: Name[]) {
  return names[size >> 1];
}

const IN_RANGE: MaskKernel[] = ['inRange8', 'inRange16', 'inRange32'];
const LESS: MaskKernel[] = ['less8', 'less16', 'less32'];
const IN_SET: MaskKernel[] = ['inSet8', 'inSet16', 'inSet32'];
const IN_SMALL_SET: MaskKernel[] = ['inSmallSet8', 'inSmallSet16', 'inSmallSet32'];

/**
 * Filters a run of rows with SIMD, in the memory where their columns lie. Nothing else may use a
 * site between `begin` and `listRows`. A test that gives false has kept rows that may yet fail it.
 */
export class RowMask {
  /** The rows that have passed so far. */
  kept = 0;
  private site: Site<MaskKernel> | undefined;
  private first = 0;
  private count = 0;
  private words = 0;

  /** A copy that, as a rule, lies in the same slab as `rows`. */
  private readonly places: Uint16Array;

  constructor(
    readonly rows: Int32Array,
    memory: Allocator,
  ) {
    this.places = memory.allocate(Uint16Array, PLACES.length);
    copyBytes(PLACES, this.places);
  }

  begin(first: number, count: number): void {
    this.site = undefined;
    this.first = first;
    this.count = count;
    this.words = Math.ceil(count / WORD_ROWS);
    this.kept = count;
  }

  keepValid({ validity }: Vector): void {
    if (validity) this.keepIntegers(validity, 1, 1, 0);
  }

  keepNull({ validity }: Vector): void {
    if (validity) this.keepIntegers(validity, 0, 0, 0);
    else this.kept = 0;
  }

  /** For a narrow class. The bounds are whole or infinite, and count as inside. */
  keepRange(vector: FixedVector, low: number, high: number, outside: boolean): void {
    this.keepValid(vector);
    const { values } = vector;
    const flip = outside ? -1 : 0;
    if (this.kept === 0) return;
    if (values.BYTES_PER_ELEMENT < 8) {
      const half = 2 ** (8 * values.BYTES_PER_ELEMENT - 1);
      this.keepIntegers(values, Math.max(low, -half), Math.min(high, half - 1), flip);
      return;
    }
    const site = this.goTo(values);
    bounds[0] = low;
    bounds[1] = high;
    const both = site.reach(bounds, 0, 2, SPOTS.small);
    this.kept = site.kernels.inRangeOfDoubles(
      site.room,
      this.words,
      this.at(site, values),
      both,
      flip,
    );
  }

  /** For one class of up to 32 bits. */
  keepLess(left: FixedVector, right: FixedVector, negated: boolean): void {
    this.keepValid(left);
    this.keepValid(right);
    if (this.kept === 0) return;
    const site = this.goTo(left.values);
    const others = site.reach(right.values, this.first, this.count, SPOTS.second);
    const test = site.kernels[bySize(left.values, LESS)];
    this.kept = test(site.room, this.words, this.at(site, left.values), others, negated ? -1 : 0);
  }

  /** For a class of up to 32 bits. */
  keepSet(vector: FixedVector, set: BitSet | undefined): boolean {
    this.keepValid(vector);
    if (this.kept === 0) return true;
    if (!set || set.min < -(2 ** 31) || set.max >= 2 ** 31) return false;
    return this.keepBits(vector.values, set);
  }

  /** Drops the rows whose entry is known to fail. The last outcome is that of NULL. */
  keepEntries(vector: TextVector, outcomes: Uint8Array): boolean {
    const { codes, validity, offsets } = vector;
    const entries = offsets.length - 1;
    if (this.kept === 0) return true;
    if (!codes || entries > MAX_ENTRIES) return false;
    if (validity && (outcomes[entries] & (JUDGED | TRUE)) !== JUDGED) return false;
    this.keepValid(vector);
    entryBits.fill(0, 0, (entries >>> 5) + 1);
    let judged = JUDGED;
    for (let entry = 0; entry < entries; entry++) {
      const outcome = outcomes[entry];
      judged &= outcome;
      if (outcome === 0 || outcome & TRUE) entryBits[entry >>> 5] |= 1 << entry;
    }
    return this.keepBits(codes, { bits: entryBits, min: 0, max: entries - 1 }) && judged !== 0;
  }

  /** Drops most rows of plain text that lack a part. */
  keepHolders(vector: TextVector, part: Uint8Array | undefined): void {
    if (part && this.maySearch(vector)) this.kept = this.search(vector, part, SPOTS.mask);
  }

  /** For NOT LIKE on plain text. Only the rows that may hold the pattern's telling part are matched. */
  dropMatches(vector: TextVector, pattern: LikePattern): boolean {
    const { bytes, offsets } = vector;
    if (!pattern.telling || !this.maySearch(vector)) return false;
    this.keepValid(vector);
    const { bytes: memory, room } = this.goTo(bytes);
    const [mask, suspects] = [SPOTS.mask, SPOTS.second].map(
      (spot) => new Int32Array(memory.buffer, room + spot, this.words),
    );
    suspects.set(mask);
    this.search(vector, pattern.telling, SPOTS.second);
    for (let word = 0; word < mask.length; word++) {
      for (let left = suspects[word]; left !== 0; left &= left - 1) {
        const bit = lowestBit(left);
        const row = this.first + word * WORD_ROWS + bit;
        if (!pattern.matches(bytes, offsets[row], offsets[row + 1])) continue;
        mask[word] ^= 1 << bit;
        this.kept--;
      }
    }
    return true;
  }

  /** Puts the numbers of the rows that are left in `rows`. */
  listRows(): void {
    const { rows, kept } = this;
    if (kept === 0) return;
    const site = this.goTo(rows);
    const places = site.reach(this.places, 0, PLACES.length, SPOTS.small);
    const out = site.holds(rows) ? rows.byteOffset : site.room + SPOTS.first;
    site.kernels.listRows(site.room, this.words, places, this.first, out);
    if (!site.holds(rows)) rows.set(new Int32Array(site.bytes.buffer, out, kept));
  }

  /** Brings the listed rows of one batch to the front of `rows`. */
  bringForward(first: number, count: number): void {
    if (first > 0) this.rows.copyWithin(0, first, first + count);
  }

  /** With few rows left, a search of all the text would not pay. */
  private maySearch({ bytes, codes }: TextVector): boolean {
    return !codes && this.kept >= this.count * MIN_SEARCHED_SHARE && siteOf(bytes).holds(bytes);
  }

  /** Thins the mask at a spot to the rows that show the part's signs, and counts them. */
  private search({ bytes, offsets }: TextVector, part: Uint8Array, spot: number): number {
    const site = this.goTo(bytes);
    return site.kernels.showSigns(
      site.room + spot,
      this.words,
      site.room + SPOTS.small,
      site.reach(offsets, this.first, this.count + 1, SPOTS.first),
      this.count,
      bytes.byteOffset,
      signsOf(part, 0, part.length),
      part.length - 1,
    );
  }

  private keepIntegers(values: Elements, low: number, high: number, flip: number): void {
    if (low > high && flip === 0) this.kept = 0;
    if (low > high || this.kept === 0) return;
    const site = this.goTo(values);
    const test = site.kernels[bySize(values, IN_RANGE)];
    this.kept = test(site.room, this.words, this.at(site, values), low, (high - low) | 0, flip);
  }

  private keepBits(values: Elements, { bits, min, max }: BitSet): boolean {
    const span = max - min + 1;
    const length = (span >>> 5) + 1;
    const isCopied = 4 * length <= MAX_COPIED_SET_BYTES;
    if (!isCopied && !siteOf(bits).holds(bits)) return false;
    if (this.kept === 0) return true;
    const site = this.goTo(isCopied ? values : bits);
    const half = 2 ** (8 * values.BYTES_PER_ELEMENT - 1);
    const isSmall = span < SMALL_SET_BITS && min >= -half && max < half;
    const test = site.kernels[bySize(values, isSmall ? IN_SMALL_SET : IN_SET)];
    const set = site.reach(bits, 0, length, SPOTS.small);
    this.kept = test(site.room, this.words, this.at(site, values), set, min, span);
    return true;
  }

  private at(site: Site<MaskKernel>, values: Elements): number {
    return site.reach(values, this.first, this.count, SPOTS.first);
  }

  /** Takes the mask to the memory of an array. */
  private goTo(array: ArrayBufferView): Site<MaskKernel> {
    const { site: from, count, words } = this;
    const site = siteOf(array);
    if (site === from) return site;
    const { bytes, room } = site;
    if (from)
      bytes.fill(from.bytes.subarray(from.room, from.room + 4 * words), room, room + 4 * words);
    else site.kernels.setAll(room, words, (-1 >>> (words * WORD_ROWS - count)) | 0);
    this.site = site;
    return site;
  }
}
