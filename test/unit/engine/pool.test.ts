import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pool } from '../../../shared/memory/pool.ts';
import { SEEDED } from './arbitraries.ts';

const MIB = 2 ** 20;

test('live arrays never overlap, and freeing them all empties the pool', () => {
  const size = fc.oneof(fc.nat(64), fc.nat(6000), fc.nat(900_000));
  const step = fc.record({ size, scope: fc.nat(2), free: fc.option(fc.nat(), { freq: 2 }) });
  const pool = Pool.create(64 * MIB);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const scopes = [pool.scope(), pool.scope(), pool.scope()];
      const live = [];
      for (const { size, scope, free } of steps) {
        live.push({ scope: scopes[scope], array: scopes[scope].allocate(Uint8Array, size) });
        const [freed] = free === null ? [] : live.splice(free % live.length, 1);
        freed?.scope.free(freed.array);
      }
      const spans = live
        .map(({ array }) => [array.byteOffset, array.byteOffset + array.length])
        .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
      expect(spans.filter(([start], at) => at > 0 && start < spans[at - 1][1])).toEqual([]);
      for (const { scope, array } of live) scope.free(array);
      expect(pool.usedBytes()).toBe(0);
    }),
    SEEDED,
  );
});

test('an owner is released whole, through any handle on the pool, and others keep theirs', () => {
  const pool = Pool.create(8 * MIB);
  const other = new Pool(structuredClone(pool.handle));
  const [kept, dropped] = [pool.scope(), other.scope()];
  kept.allocate(Uint8Array, MIB);
  dropped.allocate(Int32Array, 10);
  pool.scope(dropped.owner).allocate(Uint8Array, 2 * MIB);
  pool.release(dropped.owner);
  expect(other.usedBytes()).toBe(MIB);
});

test('clearing a scope leaves what its owner holds through other scopes', () => {
  const pool = Pool.create(8 * MIB);
  const first = pool.scope();
  const second = pool.scope(first.owner);
  first.allocate(Uint8Array, MIB);
  second.allocate(Uint8Array, 2 * MIB);
  second.allocate(Uint8Array, 1);
  second.clear();
  expect(pool.usedBytes()).toBe(MIB);
});

test('the lowest free pages are used first', () => {
  const scope = Pool.create(8 * MIB).scope();
  const [low] = [scope.allocate(Uint8Array, MIB), scope.allocate(Uint8Array, MIB)];
  scope.free(low);
  expect(scope.allocate(Uint8Array, MIB / 2).byteOffset).toBe(low.byteOffset);
});

test('a spent pool asks for memory back, then says that it is spent', () => {
  const pool = Pool.create(4 * MIB);
  const cache = pool.scope();
  cache.allocate(Uint8Array, 3 * MIB);
  let asked = 0;
  pool.reclaim = () => {
    cache.release();
    return asked++ === 0;
  };
  const query = pool.scope();
  expect(query.allocate(Uint8Array, 3 * MIB).length).toBe(3 * MIB);
  expect(() => query.allocate(Uint8Array, 2 * MIB)).toThrow(
    "out of memory: 2 MiB are needed, but 3 MiB of the node's 4 MiB are in use",
  );
});

test('an array lies within one slab', () => {
  const scope = Pool.create(8192 * MIB).scope();
  const [a, b, c] = [1, 2, 3].map(() => scope.allocate(Uint8Array, 1000 * MIB));
  expect([a.buffer === b.buffer, b.buffer === c.buffer]).toEqual([true, false]);
  expect(() => scope.allocate(Uint8Array, 1025 * MIB)).toThrow('no array can be larger than 1024');
});

test('in a large pool queries start in the slab of the cached columns, and go on elsewhere', () => {
  const pool = Pool.create(8192 * MIB);
  const [query, cache] = [pool.scopeIn(pool.openBudget()), pool.scope()];
  const [first, cached] = [query, cache].map((scope) => scope.allocate(Uint8Array, MIB));
  const large = [1, 2].map(() => query.allocate(Uint8Array, 700 * MIB));
  const areInFirst = [first, cached, ...large].map(({ buffer }) => buffer === pool.firstSlab);
  expect(areInFirst).toEqual([true, true, true, false]);
  expect(pool.touchedBytes()).toBe(1402 * MIB);
  query.release();
  expect(pool.usedBytes()).toBe(MIB);
});
