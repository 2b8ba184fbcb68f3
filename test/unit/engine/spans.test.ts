import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { createSlab, ROOM_BYTES } from '../../../shared/memory/annex.ts';
import { BUCKETS } from '../../../shared/task/routing.ts';
import { boundsOf } from '../../../shared/vectors/bounds.ts';
import { orderByBucket } from '../../../shared/vectors/bucket-order.ts';
import { gatherInPlace } from '../../../shared/vectors/gather-in-place.ts';
import { hashInt32, hashText } from '../../../shared/vectors/hash.ts';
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

test('texts are copied end to end, and nothing past the target is touched', () => {
  check(lists, home, home, fc.nat(40), (list, from, where, spare) => {
    const expected = Buffer.concat(list);
    const end = expected.length + 3;
    const area = Buffer.from(HOMES[where], 4 << 20, end + spare + 40).fill(9);
    expect(copyTexts(textsOf(list, from), list.length, area.subarray(0, -40), 3)).toBe(end);
    expect(area.subarray(3, end).equals(expected)).toBe(true);
    expect([...area.subarray(0, 3), ...area.subarray(-40)]).toEqual(Array(43).fill(9));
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

test('rows in the pool are put in buckets as those on the heap are', () => {
  const next = randomNumbers(5);
  const given = Int32Array.from({ length: 5000 }, () => hashInt32(next(3000)));
  const [inPool, onHeap] = [HOMES[0], HOMES[2]].map((buffer) => {
    const [hashes, starts, order] = [5000, BUCKETS + 1, 5000].map(
      (length, at) => new Int32Array(buffer, at << 16, length),
    );
    hashes.set(given);
    orderByBucket(hashes, starts, order);
    return [starts.join(), order.join()];
  });
  expect(inPool).toEqual(onHeap);
});

test('values of each size are gathered within a slab, or out of it', () => {
  const sizes = fc.constantFrom(1, 2, 4, 8, 16);
  check(sizes, fc.constantFrom(128, 9000), home, fc.nat(), (size, rows, where, seed) => {
    const next = randomNumbers(seed);
    const from = Buffer.from(HOMES[0], 16, 50 * size);
    from.set(from.map(() => next(256)));
    const indexes = Int32Array.from({ length: rows }, () => next(50));
    const to = Buffer.from(HOMES[where], 1 << 20, (rows + 1) * size);
    expect(gatherInPlace(from, { size }, { indexes, rows }, to, 1)).toBe(true);
    const isRight = (byte, at) =>
      byte === from[indexes[Math.floor(at / size)] * size + (at % size)];
    expect(to.subarray(size).every(isRight)).toBe(true);
  });
});

test('bounds take in every row, and none beside them', () => {
  const kinds = fc.constantFrom(['int8', Int8Array], ['int16', Int16Array], ['int32', Int32Array]);
  check(
    kinds,
    home,
    fc.integer({ min: 1, max: 900 }),
    fc.nat(),
    ([name, type], where, rows, seed) => {
      const next = randomNumbers(seed);
      const half = 2 ** (8 * type.BYTES_PER_ELEMENT - 1);
      const area = new type(HOMES[where], 64, rows + 2).fill(-half);
      area[rows + 1] = half - 1;
      const values = area.subarray(1, -1).fill(0);
      for (const row of [0, next(rows), rows - 1]) values[row] = next(half) - half / 2;
      expect(boundsOf({ class: name, validity: null, values }, rows)).toEqual({
        min: Math.min(...values),
        max: Math.max(...values),
      });
    },
  );
});
