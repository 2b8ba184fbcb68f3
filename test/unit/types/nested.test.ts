import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { formatDatum } from '../../../shared/types/format.ts';
import { packNested, unpackNested } from '../../../shared/types/nested-datums.ts';
import { NestedWriter } from '../../../shared/types/nested-writer.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import * as sql from '../../../shared/types/sql-type.ts';
import { widenTypes } from '../../../shared/types/widen.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { quoteText } from '../../harness/lake.ts';

const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

const list = (element) => ({ kind: 'list', element });
const struct = (types) => ({
  kind: 'struct',
  fields: Object.entries(types).map(([name, type]) => ({ name, type })),
});

function valuesOf(type) {
  const item = (of) => fc.option(valuesOf(of));
  const packed = (items) => items.map((each) => packNested(each, type));
  switch (type.kind) {
    case 'list':
      return packed(fc.array(item(type.element), { maxLength: 3 }));
    case 'struct':
      return packed(fc.tuple(...type.fields.map((field) => item(field.type))));
    case 'map': {
      const entry = fc.tuple(valuesOf(type.key), item(type.value));
      const entries = fc.uniqueArray(entry, { maxLength: 2, selector: ([key]) => key });
      return packed(entries.map((each) => each.flat()));
    }
    case 'varchar':
      return fc.string({ unit: fc.constantFrom(...'\x01\x02a é,\'"\\=:[}'), maxLength: 3 });
    case 'blob':
      return fc.uint8Array({ max: 2, maxLength: 3 });
    case 'double':
      return fc.oneof(fc.double(), fc.constantFrom(0, -0, Number.NaN, -1));
    default:
      return fc.oneof(fc.bigInt(rangeOfType(type)), fc.bigInt({ min: -257n, max: 257n }));
  }
}

const TYPES = [
  list(sql.BIGINT),
  list(sql.decimal(38, 2)),
  list(sql.DOUBLE),
  list(sql.BLOB),
  list(list(sql.VARCHAR)),
  struct({ 'it"s': sql.VARCHAR, b: list(sql.SMALLINT) }),
  { kind: 'map', key: sql.VARCHAR, value: sql.INTEGER },
];

describe.each(TYPES.map((type) => [sql.typeName(type), type]))('%s', (name, type) => {
  const values = fc.sample(valuesOf(type), { seed: 3, numRuns: 150 });
  const texts = values.map((value) => formatDatum(value, type));
  const rows = texts.map((text, id) => `(${id}, ${quoteText(text)}::${name})`);

  test('the order of the bytes, ties included, is the order in DuckDB', async () => {
    const ranks = values.map((a) => [
      `${values.filter((b) => Buffer.compare(b, a) < 0).length + 1}`,
    ]);
    const query = `SELECT rank() OVER (ORDER BY v) FROM (VALUES ${rows}) t(id, v) ORDER BY id`;
    expect(ranks).toEqual(await oracle.rows(query));
  });

  test("the text reads back, and so does DuckDB's", async () => {
    const theirs = (
      await oracle.rows(`SELECT v FROM (VALUES ${rows}) t(id, v) ORDER BY id`)
    ).flat();
    expect(texts.map((text) => parseDatum(text, type))).toEqual(values);
    expect(theirs.map((text) => parseDatum(text, type))).toEqual(values);
    // DuckDB spells floats in another way.
    if (name !== 'DOUBLE[]') expect(texts).toEqual(theirs);
  });
});

test('an integer has the same bytes however it is written', () => {
  const written = (write) => {
    const writer = new NestedWriter();
    writer.open();
    write(writer);
    writer.close();
    return writer.bytes.slice(0, writer.length);
  };
  for (let bits = 0n; bits <= 63n; bits++) {
    for (const value of [2n ** bits - 1n, 1n - 2n ** bits, -(2n ** bits)]) {
      const bytes = written((writer) => writer.writeBigInt(value));
      const [low, high] = new Int32Array(BigInt64Array.of(value).buffer);
      expect(unpackNested(bytes, list(sql.BIGINT))).toEqual([value]);
      expect(written((writer) => writer.writeInt64(low, high))).toEqual(bytes);
      if (bits < 53n)
        expect(written((writer) => writer.writeInteger(Number(value)))).toEqual(bytes);
    }
  }
});

test.each([
  [sql.SMALLINT, sql.BIGINT, 'BIGINT'],
  [sql.INTEGER, sql.decimal(5, 2), 'DECIMAL(12,2)'],
  [sql.INTEGER, sql.REAL, 'DOUBLE'],
  [sql.BIGINT, sql.DOUBLE, undefined],
  [sql.decimal(38, 0), sql.decimal(2, 1), undefined],
  [sql.DATE, sql.TIMESTAMP_NS, 'TIMESTAMP_NS'],
  [sql.TIMESTAMPTZ, sql.TIMESTAMP_NS, undefined],
  [list(sql.INTEGER), list(sql.VARCHAR), undefined],
  [
    list(struct({ a: sql.INTEGER, b: sql.UUID })),
    list(struct({ c: sql.TIME, A: sql.BIGINT })),
    'STRUCT(a BIGINT, b UUID, c TIME)[]',
  ],
])('widening %#', (a, b, expected) => {
  const wider = widenTypes(a, b);
  expect(wider && sql.typeName(wider)).toBe(expected);
});
