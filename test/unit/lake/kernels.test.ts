import fc from 'fast-check';
import { compressSync, uncompressSync } from 'snappy';
import { expect, test } from 'vitest';
import { decompress } from '../../../shared/formats/parquet/codecs.ts';
import {
  decodeHybrid,
  decodeLevels,
  runsOfPackedLevels,
} from '../../../shared/formats/parquet/hybrid.ts';
import { Arena } from '../../../shared/formats/parquet/kernels/arena.ts';
import { narrowIntegers } from '../../../shared/formats/parquet/kernels/narrow-integers.ts';

const check = (property) =>
  fc.assert(property.beforeEach(Arena.turnPage), { seed: 1, numRuns: 300 });
const unsnappy = (bytes, size) => Buffer.from(decompress('SNAPPY', Uint8Array.from(bytes), size));

test('Snappy undoes the reference compressor, for patterns of every period and length', () => {
  const run = fc
    .tuple(
      fc.uint8Array({ minLength: 1, maxLength: 300, size: 'medium' }),
      fc.integer({ min: 1, max: 400 }),
    )
    .map(([pattern, length]) => Buffer.alloc(length, pattern));
  check(
    fc.property(fc.array(run, { minLength: 1 }), (runs) => {
      const plain = Buffer.concat([...runs, ...runs.toReversed()]);
      expect(unsnappy(compressSync(plain), plain.length).equals(plain)).toBe(true);
    }),
  );
});

test('Snappy agrees with the reference on many blocks of short elements, whole or damaged', () => {
  const outcome = (expand) => {
    try {
      return expand().toString('latin1');
    } catch {
      return 'refused';
    }
  };
  const numbers = fc.array(fc.bigInt(0n, 300n), { minLength: 1000, maxLength: 1500 });
  check(
    fc.property(numbers, fc.nat(), fc.nat(255), (values, place, damage) => {
      const plain = Buffer.from(BigInt64Array.from(values).buffer);
      const stored = compressSync(plain);
      expect(unsnappy(stored, plain.length).equals(plain)).toBe(true);
      // The first two bytes are the size.
      stored[2 + (place % (stored.length - 2))] = damage;
      expect(outcome(() => unsnappy(stored, plain.length))).toBe(
        outcome(() => uncompressSync(stored)),
      );
    }),
  );
});

test('Snappy reads four-byte distances and lengths, which compressors seldom write', () => {
  const literal = [63 << 2, 1, 0, 0, 0, ...Buffer.from('ab')];
  expect(unsnappy([7, ...literal, (4 << 2) | 3, 2, 0, 0, 0], 7).toString()).toBe('abababa');
});

test.each([
  ['a copy from before the start', [5, 0, 97, 1, 2]],
  ['a copy from no distance', [5, 0, 97, 1, 0]],
  ['a literal past the input', [5, 4 << 2, 97]],
  ['a literal of 2^32 bytes', [1, 63 << 2, 255, 255, 255, 255]],
  ['too much output', [2, 0, 97, 1, 1]],
  ['too little output', [2, 0, 97]],
])('Snappy refuses %s', (_, bytes) => {
  expect(() => unsnappy(bytes, bytes[0])).toThrow('bad SNAPPY data (an impossible element)');
});

test('a page larger than the usual arena gets one of its own', () => {
  const plain = Buffer.alloc(70 * 2 ** 20, 'a large page');
  expect(plain.equals(decompress('SNAPPY', compressSync(plain), plain.length))).toBe(true);
});

test('Zstandard frames that would outgrow their page are refused unopened', () => {
  const repeatBlock = Buffer.from([0b010, 0, 0x10, 0]);
  const blocks = Buffer.alloc(4 * 100_000, repeatBlock);
  blocks[blocks.length - 4] |= 1;
  const frame = Buffer.concat([Buffer.from('28b52ffd0058', 'hex'), blocks]);
  expect(() => decompress('ZSTD', frame, 1000)).toThrow('bad ZSTD data (a wrong size)');
});

test('packed and repeated runs of every width expand', () => {
  const values = fc.array(fc.bigInt(0n, 2n ** 32n - 1n), { minLength: 9, maxLength: 9 });
  check(
    fc.property(
      fc.integer({ min: 1, max: 32 }),
      values,
      fc.integer({ min: 1, max: 28 }),
      (width, wide, count) => {
        const [repeated, ...packed] = wide.map((value) => BigInt.asUintN(width, value));
        const bytesOf = (value, length) =>
          Array.from({ length }, (_, at) => Number(BigInt.asUintN(8, value >> BigInt(8 * at))));
        const bits = packed.reduceRight((high, value) => (high << BigInt(width)) | value);
        const run = [10 << 1, ...bytesOf(repeated, Math.ceil(width / 8))];
        const bytes = Uint8Array.from([...run, 3, ...bytesOf(bits, width), ...run]);
        const ten = Array(10).fill(repeated);
        const expected = [...ten, ...packed, ...ten].slice(0, count);
        expect([...decodeHybrid(bytes, width, count)].map((word) => BigInt(word >>> 0))).toEqual(
          expected,
        );
        expect(() => decodeHybrid(bytes, width, 29)).toThrow('too few values');
      },
    ),
  );
});

test("BIT_PACKED levels read as in the format's example", () => {
  const levels = new Uint8Array(8);
  decodeLevels(
    runsOfPackedLevels(Uint8Array.of(0b00000101, 0b00111001, 0b01110111), 3, 8),
    7,
    levels,
  );
  expect([...levels]).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test('narrowing finds true bounds, and any value of over 32 bits', () => {
  const value = fc.oneof(
    { weight: 20, arbitrary: fc.integer().map(BigInt) },
    fc.bigInt(-(2n ** 34n), 2n ** 34n),
  );
  check(
    fc.property(fc.array(value, { minLength: 1 }), (values) => {
      const numbers = values.map(Number);
      const expected = numbers.every((n) => n === (n | 0))
        ? {
            bytes: new Uint8Array(Int16Array.from(numbers).buffer),
            min: Math.min(...numbers),
            max: Math.max(...numbers),
          }
        : undefined;
      expect(narrowIntegers(BigInt64Array.from(values), values.length, 8, 2)).toEqual(expected);
    }),
  );
});
