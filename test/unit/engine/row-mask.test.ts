import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { createSlab } from '../../../shared/memory/annex.ts';
import { JUDGED, TRUE, VALID } from '../../../shared/runtime/compiled/memos.ts';
import { bitSetOf } from '../../../shared/runtime/compiled/sets.ts';
import { MASK_LIST_LENGTH, MASK_ROWS, RowMask } from '../../../shared/runtime/masks/row-mask.ts';
import { LikePattern } from '../../../shared/runtime/scalar/like.ts';
import { LAYOUTS } from '../../../shared/vectors/vector.ts';
import { enterSlabs } from '../../../shared/wasm/sites.ts';

const SEED = { seed: 9, numRuns: 150 };
const LIMITS = { int8: 2 ** 7, int16: 2 ** 15, int32: 2 ** 31, int53: 2 ** 53 - 1 };
const slabs = [0, 1].map(() => createSlab(8 << 20));
beforeAll(() => enterSlabs(slabs, 3));

/** Each array goes to one of two slabs or to the heap, as the next of `homes` says. */
function scattered(homes) {
  let [turn, used] = [0, 0];
  return {
    allocate(type, length) {
      const slab = slabs[homes[turn++ % homes.length]];
      if (!slab) return HEAP.allocate(type, length);
      const array = new type(slab.buffer, used, length);
      used += 16 * Math.ceil(array.byteLength / 16);
      return array;
    },
    copy(type, values) {
      const array = this.allocate(type, values.length);
      array.set(values);
      return array;
    },
  };
}

const near = (limit) =>
  fc.oneof(
    fc.integer({ min: -70, max: 70 }),
    fc.integer({ min: -limit, max: limit - 1 }),
    fc.constantFrom(-limit, limit - 1),
  );
const columnOf = (name) => fc.array(fc.option(near(LIMITS[name])), { minLength: 1, maxLength: 90 });
const layout = fc.record({
  homes: fc.array(fc.nat(2), { minLength: 1, maxLength: 5 }),
  first: fc.nat(40),
  count: fc.oneof(fc.integer({ min: 1, max: 200 }), fc.constant(MASK_ROWS)),
});

/** Runs `filter` over columns that repeat some values, and compares the rows left with `passes`. */
function check({ homes, first, count }, filter, passes) {
  const memory = scattered(homes);
  const rows = Array.from({ length: first + count }, (_, row) => row);
  const vectorOf = (name, some) => {
    const all = rows.map((row) => some[row % some.length]);
    const valid = all.map((value) => +(value !== null));
    const validity = some.includes(null) ? memory.copy(Uint8Array, valid) : null;
    return { class: name, validity, values: memory.copy(LAYOUTS[name].array, all) };
  };
  const mask = new RowMask(memory.allocate(Int32Array, MASK_LIST_LENGTH), memory);
  mask.begin(first, count);
  const isExact = filter(mask, vectorOf, memory) ?? true;
  mask.listRows();
  const left = [...mask.rows.subarray(0, mask.kept)];
  const expected = rows.slice(first).filter(passes);
  expect((isExact ? left : left.filter(passes)).join()).toBe(expected.join());
  return isExact;
}

const holds = (some, test) => (row) => {
  const value = some[row % some.length];
  return value !== null && test(value);
};

describe.each(['int8', 'int16', 'int32', 'int53'])('a mask over %s', (name) => {
  const bound = fc.oneof(near(LIMITS[name]), near(LIMITS.int53));

  test('keeps the rows inside or outside a range', () => {
    const [low, high] = [-Infinity, Infinity].map((end) => fc.oneof(bound, fc.constant(end)));
    const cases = [layout, columnOf(name), low, high, fc.boolean()];
    const property = fc.property(...cases, (where, some, low, high, outside) => {
      check(
        where,
        (mask, vectorOf) => mask.keepRange(vectorOf(name, some), low, high, outside),
        holds(some, (value) => (value >= low && value <= high) !== outside),
      );
    });
    fc.assert(property, SEED);
  });
  if (name === 'int53') return;

  test('compares two columns', () => {
    const cases = [layout, columnOf(name), columnOf(name), fc.boolean()];
    const property = fc.property(...cases, (where, left, right, negated) => {
      check(
        where,
        (mask, vectorOf) => mask.keepLess(vectorOf(name, left), vectorOf(name, right), negated),
        (row) => holds(left, (a) => holds(right, (b) => a < b !== negated)(row))(row),
      );
    });
    fc.assert(property, SEED);
  });

  test('keeps the members of a set, among the rows that an earlier test left', () => {
    const members = fc
      .tuple(bound, fc.constantFrom(20, 126, 127, 3000, 65_000))
      .chain(([min, span]) => fc.array(fc.nat(span)).map((all) => all.map((at) => min + at)));
    let exact = 0;
    const cases = [layout, columnOf(name), members, columnOf('int8')];
    const property = fc.property(...cases, (where, others, list, earlier) => {
      const some = [...others, ...list.filter((value) => Math.abs(value) < LIMITS[name])];
      const filter = (mask, vectorOf, memory) => {
        const set = bitSetOf(list.map(BigInt));
        mask.keepRange(vectorOf('int8', earlier), 0, 99, false);
        const placed = set && { ...set, bits: memory.copy(Int32Array, set.bits) };
        return mask.keepSet(vectorOf(name, some), placed);
      };
      const wasLeft = holds(earlier, (value) => value >= 0 && value <= 99);
      const isListed = holds(some, (value) => list.includes(value));
      exact += check(where, filter, (row) => wasLeft(row) && isListed(row));
    });
    fc.assert(property, SEED);
    expect(exact).toBeGreaterThan(SEED.numRuns / 2);
  });
});

test('a mask drops the rows whose dictionary entry is known to fail', () => {
  const entry = fc.record({ passes: fc.boolean(), isJudged: fc.nat(9).map(Boolean) });
  const entries = fc.array(entry, { minLength: 2, maxLength: 200, size: 'max' });
  let exact = 0;
  const property = fc.property(layout, entries, columnOf('int16'), (where, all, picks) => {
    const some = picks.map((pick) => pick && Math.abs(pick) % (all.length - 1));
    const outcomes = Uint8Array.from(
      all,
      (it) => it.isJudged && JUDGED | VALID | (it.passes && TRUE),
    );
    const filter = (mask, vectorOf, memory) => {
      const { validity, values } = vectorOf('int16', some);
      const [codes, offsets] = [memory.copy(Uint16Array, values), new Int32Array(all.length)];
      return mask.keepEntries({ class: 'text', validity, codes, offsets }, outcomes);
    };
    exact += check(where, filter, (row) => all.at(some[row % some.length] ?? -1).passes);
  });
  fc.assert(property, SEED);
  expect(exact).toBeGreaterThan(0);
});

const text = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...'abc'), minLength, maxLength });

function textVectorOf({ first, count }, some, memory) {
  const all = Array.from({ length: first + count + 1 }, (_, row) => some[row % some.length]);
  const ends = [0];
  for (const it of all) ends.push(ends.at(-1) + (it ?? '').length);
  const valid = all.map((it) => +(it !== null));
  return {
    class: 'text',
    validity: some.includes(null) ? memory.copy(Uint8Array, valid) : null,
    offsets: memory.copy(Int32Array, ends),
    bytes: memory.copy(Uint8Array, Buffer.from(all.join(''))),
    codes: null,
  };
}

test('a search keeps the rows that show the first, middle and last bytes of a part', () => {
  const texts = fc.array(text(0, 40), { minLength: 1, maxLength: 50 });
  const property = fc.property(layout, texts, text(3, 6), (place, some, part) => {
    const signs = [0, (part.length - 1) >> 1, part.length - 1];
    const pattern = new RegExp([...part].map((it, at) => (signs.includes(at) ? it : '.')).join(''));
    const search = (mask, _, memory) => {
      const vector = textVectorOf(place, some, memory);
      mask.keepHolders(vector, Buffer.from(part));
      return vector.bytes.buffer instanceof SharedArrayBuffer;
    };
    check(
      place,
      search,
      holds(some, (it) => pattern.test(it)),
    );
  });
  fc.assert(property, { ...SEED, numRuns: 80 });
});

test('NOT LIKE drops the matches and NULL, of any text that lies in a slab', () => {
  const texts = fc.array(fc.option(text(0, 40), { freq: 30 }), { minLength: 1, maxLength: 50 });
  const pieces = fc.tuple(text(0, 1), text(3, 4), text(0, 2), text(0, 1));
  const property = fc.property(layout, texts, pieces, (place, some, parts) => {
    const like = Buffer.from(parts.join('%'));
    const pattern = new RegExp(`^${parts.join('.*')}$`);
    const search = (mask, _, memory) => {
      const vector = textVectorOf(place, some, memory);
      const isDone = mask.dropMatches(vector, new LikePattern(like, 0, like.length));
      expect(isDone).toBe(vector.bytes.buffer instanceof SharedArrayBuffer);
      return isDone;
    };
    check(
      place,
      search,
      holds(some, (it) => !pattern.test(it)),
    );
  });
  fc.assert(property, { ...SEED, numRuns: 80 });
});
