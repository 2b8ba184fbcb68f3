import { expect, test } from 'vitest';
import { BitmapIndex } from '../../../shared/formats/parquet/bitmap-index.ts';
import { encodeBitmapIndex } from '../../../shared/formats/parquet/write/bitmap-index.ts';
import { rangesByBitmaps } from '../../../shared/pruning/bitmap-ranges.ts';
import { keyRangeOf, searchKeyRange } from '../../../shared/pruning/key-range.ts';
import { BIGINT, DOUBLE, VARCHAR } from '../../../shared/types/sql-type.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { Random } from '../../sql/fuzz/random.ts';

const term = { column: 0 };

/** For each class: a type, and values in its order. */
const DOMAINS = [
  ['int8', BIGINT, [-100n, -1n, 0n, 9n, 10n]],
  ['int64', BIGINT, [-(2n ** 62n), 2n ** 60n, 2n ** 60n + 1n]],
  ['float64', DOUBLE, [-Infinity, 0, 0.1, 1e300, Number.NaN]],
  ['text', VARCHAR, ['', 'a', 'ab', 'é', '\uff5e', '\u{1f600}']],
];

/** A predicate, and the same as a function of a value's rank in the domain. */
function condition(domain, random, withOrder, depth = 0) {
  const ranks = [...domain.keys()].filter(() => random.chance(0.3));
  const values = ranks.map((rank) => domain[rank]);
  const bound = random.below(domain.length);
  const both = (kind, method) => {
    const parts = random.several(2, 2, () => condition(domain, random, withOrder, depth + 1));
    const args = parts.map(([predicate]) => predicate);
    return [{ kind, args }, (rank) => parts[method](([, holds]) => holds(rank))];
  };
  return random.oneOf([
    () => [{ kind: 'in', term, values }, (rank) => ranks.includes(rank)],
    () => [{ kind: 'notIn', term, values }, (rank) => rank !== null && !ranks.includes(rank)],
    () => [{ kind: 'isNull', term }, (rank) => rank === null],
    () => [{ kind: 'isNotNull', term }, (rank) => rank !== null],
    () =>
      withOrder && [
        { kind: 'compare', term, op: '>', value: domain[bound] },
        (rank) => rank > bound,
      ],
    () => depth < 2 && both('and', 'every'),
    () => depth < 2 && both('or', 'some'),
  ]);
}

/** Rare and common values, alone and in runs. */
function ranksOf(domain, random) {
  return random
    .several(1, random.pick([3, 150]), () => {
      const rank = random.chance(0.1) ? null : random.below(1 + random.below(domain.length));
      return Array(random.pick([1, 1, 1, 2, 140])).fill(rank);
    })
    .flat();
}

function rowsIn(ranges) {
  const rows = [];
  for (let at = 0; at < ranges.length; at += 2) {
    for (let row = ranges[at]; row < ranges[at + 1]; row++) rows.push(row);
  }
  return rows.join();
}

const rowsWhere = (ranks, holds) => [...ranks.keys()].filter((row) => holds(ranks[row])).join();

test.each(DOMAINS)('a bitmap index of %s finds exactly the rows', (valueClass, type, domain) => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random('bitmap', valueClass, seed);
    const ranks = ranksOf(domain, random);
    const vector = vectorOf(
      ranks.map((rank) => domain[rank] ?? null),
      valueClass,
    );
    const index = new BitmapIndex(encodeBitmapIndex(vector, ranks.length, type));
    const [predicate, holds] = condition(domain, random, false);
    expect(rowsIn(rangesByBitmaps(predicate, ranks.length, () => index))).toBe(
      rowsWhere(ranks, holds),
    );
  }
});

test('a bitmap index that is cut short is refused', () => {
  const bytes = encodeBitmapIndex(vectorOf([1n, 2n, null], 'int8'), 3, BIGINT);
  expect(() => new BitmapIndex(bytes.subarray(0, -1))).toThrow('wrong size');
});

test.each(DOMAINS)('a search of sorted %s finds exactly the rows', (valueClass, type, domain) => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random('search', valueClass, seed);
    const ranks = ranksOf(domain, random).sort((a, b) => (a ?? 99) - (b ?? 99));
    const vector = vectorOf(
      ranks.map((rank) => domain[rank] ?? null),
      valueClass,
    );
    const [predicate, holds] = condition(domain, random, true);
    const found = searchKeyRange(keyRangeOf(predicate, 0), vector, ranks.length, type);
    expect(rowsIn(found)).toBe(rowsWhere(ranks, holds));
  }
});
