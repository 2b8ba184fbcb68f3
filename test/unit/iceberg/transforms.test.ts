import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bucketOf, bucketRows, hashOf } from '../../../shared/formats/iceberg/bucket.ts';
import { partitionZone } from '../../../shared/formats/iceberg/partition-zone.ts';
import {
  decodeBounds,
  decodeValue,
  encodeValue,
} from '../../../shared/formats/iceberg/single-value.ts';
import { parseTransform } from '../../../shared/formats/iceberg/transforms.ts';
import { mayPass } from '../../../shared/pruning/predicate.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  INTEGER,
  REAL,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { CLASS_RANGES, type ExactClass } from '../../../shared/types/value-class.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';

test.each([
  [INTEGER, '34', 2017239379],
  [BIGINT, '34', 2017239379],
  [decimal(4, 2), '14.20', -500754589],
  [DATE, '2017-11-16', -653330422],
  [TIME, '22:31:08', -662762989],
  [TIMESTAMP, '2017-11-16T22:31:08', -2047944441],
  [TIMESTAMP, '2017-11-16T22:31:08.000001', -1207196810],
  [TIMESTAMPTZ, '2017-11-16T14:31:08-08:00', -2047944441],
  [VARCHAR, 'iceberg', 1210000089],
  [UUID, 'f79c3e09-677c-4bbd-a479-3f349cb785e7', 1488055340],
  [BLOB, '\\x00\\x01\\x02\\x03', -188683207],
])("the spec's hash of %o %s", (type, text, hash) => {
  expect(hashOf(parseDatum(text, type), type)).toBe(hash);
});

function expectSameBuckets(values, vector, type) {
  const buckets = new Int32Array(values.length);
  bucketRows(vector, values.length, type, 1009, buckets);
  expect([...buckets]).toEqual(values.map((it) => (it === null ? -1 : bucketOf(it, type, 1009))));
}

test.each(Object.keys(CLASS_RANGES) as ExactClass[])(
  '%s rows fall in the buckets of their values',
  (name) => {
    const values = [
      null,
      0n,
      -1n,
      127n,
      -128n,
      ...fc.sample(fc.bigInt(CLASS_RANGES[name]), { seed: 1, numRuns: 200 }),
    ];
    expectSameBuckets(values, vectorOf(values, name), decimal(38, 2));
    if (name !== 'int128') expectSameBuckets(values, vectorOf(values, name), BIGINT);
  },
);

test('texts fall in the buckets of their values, with a dictionary or without', () => {
  const words = ['', 'a', 'été', 'iceberg', '😀 four'];
  const plain = vectorOf(words, 'text');
  expectSameBuckets(words, plain, VARCHAR);
  for (const codes of [
    [4, 2],
    [4, 0, 1, 1, 3, 2, 4],
  ]) {
    expectSameBuckets(
      codes.map((code) => words[code]),
      { ...plain, codes: Uint16Array.from(codes) },
      VARCHAR,
    );
  }
});

test.each([
  ['truncate[10]', INTEGER, 0n, ['0', '1', '9'], ['-1', '10']],
  ['truncate[10]', BIGINT, -10n, ['-10', '-1'], ['-11', '0']],
  ['truncate[50]', decimal(4, 2), 1050n, ['10.50', '10.65', '10.99'], ['10.49', '11']],
  ['truncate[3]', VARCHAR, 'ice', ['ice', 'iceberg', 'ice\u{10ffff}\u{10ffff}'], ['ic', 'icfa']],
  ['truncate[3]', VARCHAR, 'ic', ['ic'], ['ice']],
  ['truncate[2]', BLOB, Uint8Array.of(1, 255), ['\\x01\\xff\\xff'], ['\\x01\\xfe', '\\x02\\x00']],
  ['year', DATE, 47n, ['2017-01-01', '2017-12-31'], ['2016-12-31', '2018-01-01']],
  [
    'month',
    TIMESTAMP,
    574n,
    ['2017-11-01', '2017-11-30 23:59:59.999999'],
    ['2017-10-31 23:59:59', '2017-12-01'],
  ],
  ['month', DATE, -1n, ['1969-12-01', '1969-12-31'], ['1969-10-31', '1970-01-01']],
  ['day', DATE, -1n, ['1969-12-31'], ['1969-12-30', '1970-01-01']],
  ['day', TIMESTAMPTZ, 17486n, ['2017-11-16 14:31:08-08'], ['2017-11-16 16:00:00-08']],
  [
    'hour',
    TIMESTAMP,
    419686n,
    ['2017-11-16 22:31:08'],
    ['2017-11-16 21:59:59.999999', '2017-11-16 23:00'],
  ],
  ['bucket[16]', INTEGER, BigInt(2017239379 % 16), ['34'], ['35']],
  ['identity', INTEGER, null, [], ['1']],
  ['void', INTEGER, null, ['1'], []],
  ['zorder', INTEGER, 5n, ['1'], []],
])('the partition %s of %o at %s', (name, type, value, inside, outside) => {
  const zone = partitionZone({ sourceId: 1, transform: parseTransform(name), value }, type);
  const mayHold = (text) =>
    mayPass({ kind: 'in', term: { column: 0 }, values: [parseDatum(text, type)] }, zone);
  expect([...inside, ...outside].filter(mayHold)).toEqual(inside);
});

test.each([
  [BOOLEAN, 1n, '01'],
  [INTEGER, -2n, 'feffffff'],
  [TIMESTAMP, 2n ** 53n + 1n, '0100000000002000'],
  [REAL, 1, '0000803f'],
  [DOUBLE, -2, '00000000000000c0'],
  [decimal(9, 2), 128n, '0080'],
  [decimal(9, 2), -128n, '80'],
  [decimal(9, 2), -129n, 'ff7f'],
  [VARCHAR, 'é', 'c3a9'],
])('the single value of %o %s', (type, value, hex) => {
  expect(encodeValue(value, type)?.toString('hex')).toBe(hex);
  expect(decodeValue(Buffer.from(hex, 'hex'), type)).toBe(value);
});

test('bounds outlive the widening of their column, and impossible ones are dropped', () => {
  const bounds = (lower, upper, type) =>
    decodeBounds(Buffer.from(lower, 'hex'), Buffer.from(upper, 'hex'), type);
  expect(bounds('feffffff', '07000000', BIGINT)).toEqual({ lower: -2n, upper: 7n });
  expect(bounds('0000803f', '00000040', DOUBLE)).toEqual({ lower: 1, upper: 2 });
  expect(bounds('0000803f', '0000c07f', REAL)).toEqual({});
  expect(bounds('f0'.repeat(16), '10'.repeat(16), UUID)).toEqual({});
});
