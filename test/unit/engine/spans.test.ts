import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { createSlab, ROOM_BYTES } from '../../../shared/memory/annex.ts';
import { hashText } from '../../../shared/vectors/hash.ts';
import { compareTexts, copyTexts, hashTexts, orderTexts } from '../../../shared/vectors/spans.ts';
import { enterSlabs } from '../../../shared/wasm/sites.ts';
import { randomNumbers, SEEDED } from './arbitraries.ts';

const slabs = [0, 1].map(() => createSlab(8 << 20));
beforeAll(() => enterSlabs(slabs, 1));

const HOMES = [...slabs.map((slab) => slab.buffer), new ArrayBuffer(8 << 20)];
const home = fc.constantFrom(0, 0, 1, 2);

/** Texts that share long prefixes. A few fill much of a room, or more than one. */
const lists = fc.tuple(fc.nat(), fc.nat(80)).map(([seed, count]) => {
  const next = randomNumbers(seed);
  return Array.from({ length: count }, () => {
    const text = Buffer.alloc(next(150) === 0 ? next(1.5 * ROOM_BYTES) : next(70), 'ab');
    if (next(3) > 0) text[next(text.length + 1)] = [0, 0x7f, 0x80, 0xff][next(4)];
    return text;
  });
});

/** Backwards, with a gap after each. */
function textsOf(list, where, byteOffset = 5) {
  let end = list.reduce((sum, text) => sum + text.length + 1, 0);
  const bytes = new Uint8Array(HOMES[where], byteOffset, end).fill(byteOffset & 0xff);
  const spans = list.flatMap((text) => {
    end -= text.length + 1;
    bytes.set(text, end);
    return [end, end + text.length];
  });
  return { bytes, spans: Int32Array.from(spans) };
}

const check = (...parts) => fc.assert(fc.property(...parts), SEEDED);

test('texts are copied end to end', () => {
  check(lists, home, (list, where) => {
    const expected = Buffer.concat(list);
    const to = Buffer.alloc(expected.length + 3);
    expect(copyTexts(textsOf(list, where), list.length, to, 3)).toBe(to.length);
    expect(to.subarray(3).equals(expected)).toBe(true);
  });
});

test('texts hash alike wherever they lie', () => {
  check(lists, home, (list, where) => {
    const hashes = new Int32Array(list.length);
    hashTexts(textsOf(list, where), list.length, hashes);
    expect([...hashes]).toEqual(list.map((text) => hashText(text, 0, text.length)));
  });
});

test('pairs of texts differ if any one byte does', () => {
  check(lists, home, home, fc.nat(), (list, left, right, seed) => {
    const next = randomNumbers(seed);
    const others = list.map((text) => Buffer.from(text));
    for (const text of others) text[next(2 * text.length + 1)] ^= 1;
    const differ = new Uint8Array(list.length).fill(7);
    compareTexts(textsOf(list, left), textsOf(others, right, 4 << 20), list.length, differ);
    expect([...differ]).toEqual(list.map((text, at) => +!text.equals(others[at])));
  });
});

test('texts are ordered against a bound by their bytes', () => {
  check(lists, home, (list, where) => {
    const [bound = Buffer.alloc(0)] = list;
    const signs = new Int8Array(list.length);
    orderTexts(textsOf(list, where), list.length, bound, signs);
    expect([...signs]).toEqual(list.map((text) => Buffer.compare(text, bound)));
  });
});
