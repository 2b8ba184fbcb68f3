import { expect, test } from 'vitest';
import {
  decodeSketch,
  encodeSketch,
  estimatesOf,
  mergeSketches,
  Sketcher,
} from '../../../shared/statistics/table-sketch.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { CLASS_RANGES, classOf } from '../../../shared/types/value-class.ts';
import { sliceBatch } from '../../../shared/vectors/slice.ts';
import { batchOf, randomNumbers } from '../engine/arbitraries.ts';
import { FLAT_TYPES, NESTED_TYPES, sampleColumn } from './samples.ts';

const fieldOf = (type, id = 1) => ({ id, name: 'c', type, required: false, children: [] });

function sketchOfBatch(type, batch) {
  const sketcher = new Sketcher([fieldOf(type)]);
  sketcher.add(batch);
  return sketcher.finish();
}

function batchOfValues(values, valueClass, coded) {
  return batchOf({ shapes: [{ class: valueClass }], rows: values.map((it) => [it]), coded });
}

const sketchOf = (type, values, valueClass = classOf(type), coded = false) =>
  sketchOfBatch(type, batchOfValues(values, valueClass, coded));
const distinctOf = (sketch, type) => estimatesOf(sketch, fieldOf(type)).distinctCount;

test.each([1, 10, 700, 3000, 30_000, 200_000])('%i numbers are counted to a tenth', (count) => {
  for (const step of [1, 100, 2 ** 32]) {
    const values = new Float64Array(2 * count).map((_, row) => (row % count) * step);
    const batch = { rows: values.length, columns: [{ class: 'int53', validity: null, values }] };
    const estimate = distinctOf(sketchOfBatch(types.BIGINT, batch), types.BIGINT);
    expect(Math.abs(estimate / count - 1)).toBeLessThan(0.1);
  }
});

test.each(['#', 'Customer#0000#', `${'a'.repeat(9)}#${'b'.repeat(40)}`])(
  'texts like %s are counted to a tenth',
  (pattern) => {
    const texts = Array.from({ length: 10_000 }, (_, row) => pattern.replaceAll('#', row % 5000));
    const estimate = distinctOf(sketchOf(types.VARCHAR, texts), types.VARCHAR);
    expect(Math.abs(estimate / 5000 - 1)).toBeLessThan(0.1);
  },
);

test('equal values count once, whatever their class', () => {
  const count = (type, sketches) => distinctOf(sketches.reduce(mergeSketches), type);
  const wide = types.decimal(38, 0);
  const classes = Object.keys(CLASS_RANGES);
  for (const [at, name] of classes.entries()) {
    const values = [CLASS_RANGES[name].min, -1n, null, 0n, CLASS_RANGES[name].max];
    expect(
      count(
        wide,
        classes.slice(at).map((it) => sketchOf(wide, values, it)),
      ),
    ).toBe(4);
  }
  const texts = ['', 'a', null, 'b'.repeat(30), 'a'];
  const forms = [true, false].map((coded) => sketchOf(types.VARCHAR, texts, 'text', coded));
  const sliced = sliceBatch(batchOfValues(['x', ...texts, 'y'], 'text'), 1, 6);
  expect(count(types.VARCHAR, [...forms, sketchOfBatch(types.VARCHAR, sliced)])).toBe(3);
  expect(count(types.DOUBLE, [sketchOf(types.DOUBLE, [0, -0, Number.NaN, -Number.NaN])])).toBe(2);
});

test('common values and the mean size are found in one write, or over many small ones', () => {
  const next = randomNumbers(7);
  const texts = Array.from({ length: 12_000 }, (_, row) =>
    row % 4 === 0 ? 'hot!' : row % 10 === 1 ? null : `${1000 + next(9000)}`,
  );
  const batch = batchOfValues(texts, 'text');
  const parts = Array.from({ length: 300 }, (_, at) =>
    sketchOfBatch(types.VARCHAR, sliceBatch(batch, 40 * at, 40 * at + 40)),
  );
  for (const sketch of [sketchOfBatch(types.VARCHAR, batch), parts.reduce(mergeSketches)]) {
    const { commonValues, meanBytes } = estimatesOf(sketch, fieldOf(types.VARCHAR));
    expect(commonValues).toEqual([{ value: 'hot!', share: expect.closeTo(0.25, 1) }]);
    expect(meanBytes).toBe(4);
  }
});

test('a sketch of any type is small, and comes back from its text', () => {
  const next = randomNumbers(8);
  for (const type of [...FLAT_TYPES, NESTED_TYPES[0]]) {
    const { values } = sampleColumn(type, 'repeats with NULLs', 200, next);
    const sketch = sketchOf(type, values);
    const text = encodeSketch(sketch);
    expect(text.length).toBeLessThan(1500);
    expect(decodeSketch(text)).toEqual(sketch);
    for (const { value, share } of estimatesOf(sketch, fieldOf(type)).commonValues) {
      const held = values.filter((it) => it !== null && String(it) === String(value));
      expect(share).toBe(held.length / values.length);
    }
  }
});

test('a stored sketch of format 1 still merges with new ones, and a later format is refused', () => {
  const fields = [types.BIGINT, types.DOUBLE, types.VARCHAR].map(fieldOf);
  const shapes = fields.map(({ type }) => ({ class: classOf(type) }));
  const rows = [
    [1n, 0.5, 'a'],
    [-(2n ** 40n), -3, 'b'.repeat(30)],
  ];
  const sketcher = new Sketcher(fields);
  sketcher.add(batchOf({ shapes, rows }));
  const stored =
    '1:7ZbBCoMwEER/pcw5LYmiYm5tP0M8RKutECskahHx34vYgkLxJCI2ewpZsjsMwyMtVPHS4BZBXMgqf2rwoEV2A6cEqcgz2YBDx0ImBwqCWsgqGR5ETdmfKIFK7pkuE6XBcTZlHNiuA5fFpS0/cXGJaw5ET5I8L57gQQAGwkIS4Mio7zuMuZbneW5/GXZk4AwbcSaVhSj3SJnNhGQzQtbMpNm1NwemlKEn58sZe8IWa8SWWqj4IdRPutjMfGJmInKd6a3XMuhaz+s/3zTFi/jAJZqtATxh9wY=';
  const merged = mergeSketches(decodeSketch(stored), sketcher.finish());
  expect(fields.map((field) => estimatesOf(merged, field).distinctCount)).toEqual([2, 2, 2]);
  expect(() => decodeSketch(`2${stored.slice(1)}`)).toThrow('format 2');
});

test('a widened column keeps its estimates; a new or rescaled one has none', () => {
  const sketch = sketchOf(types.INTEGER, [5n, 5n, 5n, 6n]);
  expect(estimatesOf(sketch, fieldOf(types.BIGINT))).toEqual({
    distinctCount: 2,
    commonValues: [{ value: 5n, share: 0.75 }],
  });
  expect(estimatesOf(sketch, fieldOf(types.INTEGER, 2))).toEqual({});
  expect(estimatesOf(sketch, fieldOf(types.decimal(12, 2)))).toEqual({});
});
