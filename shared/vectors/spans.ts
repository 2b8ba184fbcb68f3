// Work on many texts at once. Span `k` is the bytes from `spans[2k]` to `spans[2k + 1]`. Text in the
// pool is left to SIMD kernels, which take a fifth of JavaScript's time.

import { ROOM_BYTES } from '../memory/annex.ts';
import { copyBytes } from '../memory/copy-bytes.ts';
import { equalText, orderText } from '../runtime/compiled/compare.ts';
import { type Site, sitesOf } from '../wasm/sites.ts';
import { BLOCK_ROWS } from './blocks.ts';
import { hashWords, wordsOf } from './hash.ts';
import { PACK_EXCESS_BYTES, spanKernels } from './span-kernels.ts';

/** The most spans that a call takes. */
export const MAX_SPANS = BLOCK_ROWS;
/** Fewer do not repay a kernel's call. */
const MIN_KERNEL_SPANS = 16;
/** From this size, a native copy repays its call. */
const MIN_NATIVE_BYTES = 256;

// What lies where in a room.
const SPANS = 0;
const RESULTS = SPANS + 8 * MAX_SPANS;
const PACKED = RESULTS + 4 * MAX_SPANS;
const MAX_PACKED_BYTES = ROOM_BYTES - PACKED - PACK_EXCESS_BYTES;

export interface Texts {
  readonly bytes: Uint8Array;
  readonly spans: Int32Array;
}

type SpanSite = Site<keyof ReturnType<typeof spanKernels>>;

const siteOf = sitesOf(spanKernels);

function siteFor(bytes: Uint8Array, count: number): SpanSite | undefined {
  if (count < MIN_KERNEL_SPANS || !(bytes.buffer instanceof SharedArrayBuffer)) return undefined;
  const site = siteOf(bytes);
  return site.holds(bytes) ? site : undefined;
}

/** The first arguments of every kernel. */
function addressesOf(site: SpanSite, { bytes, spans }: Texts, from: number, to: number) {
  const first = site.reach(spans, 2 * from, 2 * (to - from), SPANS);
  return [bytes.byteOffset, first, first + 8 * (to - from)];
}

function inRoom(site: SpanSite, spot: number, length: number): Uint8Array {
  return new Uint8Array(site.bytes.buffer, site.room + spot, length);
}

/** Lays texts end to end, as many at a time as fit a room. One that is too large comes as it is. */
function inLots(
  site: SpanSite,
  texts: Texts,
  count: number,
  take: (packed: Uint8Array, from: number, to: number) => void,
): void {
  const { bytes, spans } = texts;
  for (let from = 0, to = 0; from < count; from = to) {
    let size = 0;
    for (; to < count; to++) {
      const length = spans[2 * to + 1] - spans[2 * to];
      if (size + length > MAX_PACKED_BYTES) break;
      size += length;
    }
    if (to === from) {
      take(bytes.subarray(spans[2 * from], spans[2 * from + 1]), from, ++to);
      continue;
    }
    site.kernels.pack(...addressesOf(site, texts, from, to), site.room + PACKED);
    take(inRoom(site, PACKED, size), from, to);
  }
}

/** Copies texts to consecutive bytes, and tells where they end. It may spoil the rest of `to`. */
export function copyTexts(texts: Texts, count: number, to: Uint8Array, byteOffset: number): number {
  const site = siteFor(texts.bytes, count);
  if (!site) return copyEach(texts, count, to, byteOffset);
  const end = byteOffset + sizeOf(texts, count);
  if (site.holds(to) && end + PACK_EXCESS_BYTES <= to.length) {
    site.kernels.pack(...addressesOf(site, texts, 0, count), to.byteOffset + byteOffset);
    return end;
  }
  let out = byteOffset;
  inLots(site, texts, count, (packed) => {
    copyBytes(packed, to, out);
    out += packed.length;
  });
  return out;
}

function sizeOf({ spans }: Texts, count: number): number {
  let size = 0;
  for (let k = 0; k < count; k++) size += spans[2 * k + 1] - spans[2 * k];
  return size;
}

function copyEach({ bytes, spans }: Texts, count: number, to: Uint8Array, byteOffset: number) {
  const source = wordsOf(bytes);
  const target = wordsOf(to);
  const lastSourceWord = bytes.length - 4;
  const lastTargetWord = to.length - 4;
  let out = byteOffset;
  for (let k = 0; k < count; k++) {
    const start = spans[2 * k];
    const length = spans[2 * k + 1] - start;
    if (length >= MIN_NATIVE_BYTES) {
      to.set(bytes.subarray(start, start + length), out);
    } else if (start + length <= lastSourceWord && out + length <= lastTargetWord) {
      for (let i = 0; i < length; i += 4) {
        target.setInt32(out + i, source.getInt32(start + i, true), true);
      }
    } else {
      for (let i = 0; i < length; i++) to[out + i] = bytes[start + i];
    }
    out += length;
  }
  return out;
}

export function hashTexts(texts: Texts, count: number, hashes: Int32Array): void {
  const { bytes, spans } = texts;
  const site = siteFor(bytes, count);
  if (site) {
    site.kernels.hash(...addressesOf(site, texts, 0, count), site.room + RESULTS);
    copyBytes(inRoom(site, RESULTS, 4 * count), hashes);
  } else {
    const words = wordsOf(bytes);
    for (let k = 0; k < count; k++) hashes[k] = hashWords(words, spans[2 * k], spans[2 * k + 1]);
  }
}

/** Gives each pair a 1 if its texts differ, and else a 0. The two of a pair have the same length. */
export function compareTexts(left: Texts, right: Texts, count: number, differ: Uint8Array): void {
  const [leftSite, site] = [siteFor(left.bytes, count), siteFor(right.bytes, count)];
  if (!leftSite || !site) {
    for (let k = 0; k < count; k++) differ[k] = differs(left, right, k);
    return;
  }
  inLots(leftSite, left, count, (packed, from, to) => {
    if (packed.length > MAX_PACKED_BYTES) {
      differ[from] = differs(left, right, from);
      return;
    }
    const other = site.reach(packed, 0, packed.length, PACKED);
    site.kernels.compare(...addressesOf(site, right, from, to), other, site.room + RESULTS);
    copyBytes(inRoom(site, RESULTS, to - from), differ, from);
  });
}

function differs({ bytes, spans }: Texts, right: Texts, k: number): number {
  const [start, end] = [2 * k, 2 * k + 1];
  return +!equalText(
    bytes,
    spans[start],
    spans[end],
    right.bytes,
    right.spans[start],
    right.spans[end],
  );
}

/** Gives each text -1, 0 or 1 as it is below, at or above the bound. */
export function orderTexts(texts: Texts, count: number, bound: Uint8Array, signs: Int8Array): void {
  const { bytes, spans } = texts;
  const site = siteFor(bytes, count);
  if (site && bound.length <= MAX_PACKED_BYTES) {
    const at = site.reach(bound, 0, bound.length, PACKED);
    const out = site.room + RESULTS;
    site.kernels.order(...addressesOf(site, texts, 0, count), at, bound.length, out);
    copyBytes(inRoom(site, RESULTS, count), signs);
    return;
  }
  for (let k = 0; k < count; k++) {
    signs[k] = Math.sign(orderText(bytes, spans[2 * k], spans[2 * k + 1], bound, 0, bound.length));
  }
}
