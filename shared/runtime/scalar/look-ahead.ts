import { type Declare, kernel, type Local } from '../../wasm/assemble.ts';
import {
  type Code,
  exit,
  i8x16,
  i32,
  repeatWhile,
  V128,
  v128,
  when,
} from '../../wasm/instructions.ts';
import { type Site, sitesOf } from '../../wasm/sites.ts';

/** Shorter text is in too many rows for a search ahead to pay. */
export const MIN_TELLING_BYTES = 3;
const REACH_BYTES = 16 << 10;
/** Rows further apart than this are searched one by one. */
const MAX_GAP_BYTES = 256;

/** A part's first, middle and last byte in one number. */
export function signsOf(part: Uint8Array, start: number, end: number): number {
  return part[start] | (part[start + ((end - start - 1) >> 1)] << 8) | (part[end - 1] << 16);
}

/** After `prepare`, `hits` has a bit for each of the 32 addresses from `at` that shows the signs. */
export function signSearch(
  declare: Declare,
  { at, bytes, last }: Record<'at' | 'bytes' | 'last', Local>,
): { prepare: Code[]; hits: Code } {
  const signs = [declare(V128), declare(V128), declare(V128)];
  const hitsAt = (offset: number) =>
    i8x16.bitmask(
      [at, i32.add(at, i32.shr(last, 1)), i32.add(at, last)]
        .map((address, index) => i8x16.eq(v128.load(address, offset), signs[index]))
        .reduce(v128.and),
    );
  return {
    prepare: signs.map((sign, index) => sign.set(i8x16.splat(i32.shr(bytes, 8 * index)))),
    hits: i32.or(hitsAt(0), i32.shl(hitsAt(16), 16)),
  };
}

/** The first address that has a part's signs, or one from `to` on. */
function findSigns() {
  return kernel((declare, at, to, bytes, last) => {
    const found = declare();
    const { prepare, hits } = signSearch(declare, { at, bytes, last });
    return [
      ...prepare,
      repeatWhile(i32.lt(at, to), () => [
        found.set(hits),
        when(found, exit(i32.add(at, i32.trailingZeros(found)))),
        at.add(32),
      ]),
      at,
    ];
  });
}

const siteOf = sitesOf(() => ({ findSigns: findSigns() }));

/**
 * Searches a column's bytes with SIMD, across the ends of its rows, and so clears many rows at
 * once. An array's contents must not change between calls.
 */
export class LookAhead {
  private readonly signs: number;
  private readonly last: number;
  private bytes: Uint8Array | undefined;
  private site: Site<'findSigns'> | undefined;
  private address = 0;
  /** The part starts nowhere in this range. */
  private clearFrom = 0;
  private clearTo = 0;
  private lastEnd = 0;

  constructor(part: Uint8Array, start: number, end: number) {
    this.last = end - start - 1;
    this.signs = signsOf(part, start, end);
  }

  /** False tells nothing. */
  isAbsent(bytes: Uint8Array, start: number, end: number): boolean {
    if (bytes !== this.bytes) this.open(bytes);
    const { last, site } = this;
    const isNext = (start - this.lastEnd) >>> 0 <= MAX_GAP_BYTES;
    this.lastEnd = end;
    if (start < this.clearFrom || start > this.clearTo || this.clearTo === this.clearFrom) {
      if (!isNext || !site) return false;
      const { address } = this;
      const to = Math.min(start + REACH_BYTES, bytes.length - last);
      this.clearFrom = start;
      const found = site.kernels.findSigns(address + start, address + to, this.signs, last);
      // WebAssembly's results are signed, and a slab passes 2 GiB.
      this.clearTo = (found >>> 0) - address;
    }
    return end - last <= this.clearTo;
  }

  private open(bytes: Uint8Array): void {
    const site = siteOf(bytes);
    this.bytes = bytes;
    const pays = this.last + 1 >= MIN_TELLING_BYTES && this.last < bytes.length;
    this.site = pays && site.holds(bytes) ? site : undefined;
    this.address = bytes.byteOffset;
    this.clearFrom = 0;
    this.clearTo = 0;
    this.lastEnd = 0;
  }
}
