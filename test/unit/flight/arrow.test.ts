import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { batchMessage, schemaMessage } from '../../../leader/flight/flight-data.ts';
import { decodeParameters, encodeParameters } from '../../../leader/flight/parameters.ts';
import { datumsToArrow, toArrow } from '../../../leader/flight/to-arrow.ts';
import { flight } from '../../../proto/generated/flight.js';
import { parseDatum } from '../../../shared/types/parse.ts';
import { clampRange, rangeOfType } from '../../../shared/types/range.ts';
import * as sql from '../../../shared/types/sql-type.ts';
import { CLASS_RANGES } from '../../../shared/types/value-class.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { sliceVector } from '../../../shared/vectors/slice.ts';

/** As Arrow's own getters see it. */
const valuesOf = (data) => [...new arrow.Vector([data])];
const overTheWire = (message) =>
  flight.FlightData.decode(flight.FlightData.encode(message).finish());

describe('vectors as Arrow', () => {
  const types = [sql.SMALLINT, sql.INTEGER, sql.BIGINT, sql.decimal(38, 2)];
  const cases = types.flatMap((type) => Object.keys(CLASS_RANGES).map((name) => [type, name]));

  test.each(cases)('%j held as %s', (type, name) => {
    const range = clampRange(CLASS_RANGES[name], rangeOfType(type));
    const value = fc.option(fc.oneof(fc.bigInt(range), fc.constantFrom(range.min, range.max)));
    const property = fc.property(fc.array(value, { minLength: 2, maxLength: 20 }), (values) => {
      const vector = sliceVector(vectorOf(values, name), 1, values.length);
      const got = valuesOf(toArrow(vector, type, values.length - 1));
      expect(got.map((v) => (v === null ? null : BigInt(`${v}`)))).toEqual(values.slice(1));
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test('-0 is 0, and what lies under NULL does not leave', () => {
    const values = Float64Array.of(-0, Number.NaN, 77, -1);
    const vector = { class: 'int53', values, validity: Uint8Array.of(1, 0, 0, 1) };
    expect([...toArrow(vector, sql.BIGINT, 4).values]).toEqual([0n, 0n, 0n, -1n]);
    expect(valuesOf(toArrow(vector, sql.BOOLEAN, 4))).toEqual([false, null, null, true]);
  });

  test('text is laid out plainly, from a dictionary or from a slice', () => {
    const entries = {
      class: 'text',
      bytes: Buffer.from('abéc'),
      offsets: Int32Array.of(1, 2, 4, 5),
    };
    const coded = {
      ...entries,
      codes: Uint16Array.of(1, 0, 2, 1),
      validity: Uint8Array.of(1, 1, 0, 1),
    };
    expect(valuesOf(toArrow(coded, sql.VARCHAR, 4))).toEqual(['é', 'b', null, 'é']);
    const plain = { ...entries, codes: null, validity: null };
    expect(valuesOf(toArrow(plain, sql.VARCHAR, 3))).toEqual(['b', 'é', 'c']);
  });

  test("nested values pass Arrow's own writer and reader as lists, structs and maps", () => {
    const map = { kind: 'map', key: sql.VARCHAR, value: { kind: 'list', element: sql.INTEGER } };
    const fields = [
      { name: 'm', type: map },
      { name: 'u', type: sql.UUID },
    ];
    const type = { kind: 'struct', fields };
    const texts = ['{m: {a=[1, NULL], b=NULL}}', null, `{m: {c=[]}, u: ${'ab'.repeat(16)}}`];
    const data = datumsToArrow(
      texts.map((text) => text && parseDatum(text, type)),
      type,
    );
    const table = arrow.tableFromIPC(
      arrow.tableToIPC(new arrow.Table({ s: new arrow.Vector([data]) })),
    );
    const [first, second, third] = table.getChild('s');
    expect(JSON.stringify([first, second, third.m])).toBe(
      '[{"m":{"a":[1,null],"b":null},"u":null},null,{"c":[]}]',
    );
    expect([...third.u]).toEqual(Array(16).fill(0xab));
    const { metadata } = table.schema.fields[0].type.children[1];
    expect(metadata.get('ARROW:extension:name')).toBe('arrow.uuid');
  });

  test('an interval keeps every microsecond', () => {
    for (const micros of [1, -1, 2 ** 32, Number.MAX_SAFE_INTEGER, -Number.MAX_SAFE_INTEGER]) {
      const vector = vectorOf([{ months: -2, days: 3, micros }], 'interval');
      const { values } = toArrow(vector, sql.INTERVAL, 1);
      expect([values[0], values[1]]).toEqual([-2, 3]);
      expect(new BigInt64Array(values.buffer)[1]).toBe(BigInt(micros) * 1000n);
    }
  });
});

describe('parameters', () => {
  function decoded(data) {
    const schema = new arrow.Schema([new arrow.Field('p', data.type, true)]);
    const messages = [schemaMessage(schema), batchMessage([data], data.length)];
    return decodeParameters(messages.map(overTheWire));
  }
  const one = (type, data) => arrow.makeData({ type, length: 1, data });
  const built = (value, type) => arrow.vectorFromArray([value], type).data[0];
  const interval = (months, days, micros) => ({ months, days, micros });

  test.each([
    [one(new arrow.Int8(), [-128]), -128n, sql.SMALLINT],
    [one(new arrow.Uint16(), [65535]), 65535n, sql.INTEGER],
    [one(new arrow.Uint32(), [2 ** 32 - 1]), 2n ** 32n - 1n, sql.BIGINT],
    [one(new arrow.Uint64(), [2n ** 64n - 1n]), 2n ** 64n - 1n, sql.decimal(20, 0)],
    [built(1.5, new arrow.Float16()), 1.5, sql.REAL],
    [one(new arrow.Decimal(1, 5, 256), Array(8).fill(-1)), -1n, sql.decimal(5, 1)],
    [one(new arrow.DateMillisecond(), [-86_400_000n]), -1n, sql.DATE],
    [one(new arrow.TimestampSecond('UTC'), [2n]), 2_000_000n, sql.TIMESTAMPTZ],
    [one(new arrow.TimestampNanosecond(), [1500n]), 1500n, sql.TIMESTAMP_NS],
    [one(new arrow.TimestampNanosecond('Asia/Tokyo'), [1500n]), 2n, sql.TIMESTAMPTZ],
    [one(new arrow.TimeSecond(), [2]), 2_000_000n, sql.TIME],
    [built(Uint8Array.of(255), new arrow.LargeBinary()), Uint8Array.of(255), sql.BLOB],
    [one(new arrow.FixedSizeBinary(16), new Uint8Array(16)), new Uint8Array(16), sql.BLOB],
    [one(new arrow.DurationMillisecond(), [-3n]), interval(0, 0, -3000), sql.INTERVAL],
    [one(new arrow.IntervalYearMonth(), [14]), interval(14, 0, 0), sql.INTERVAL],
    [one(new arrow.IntervalDayTime(), [2, 5]), interval(0, 2, 5000), sql.INTERVAL],
    [built('é', new arrow.LargeUtf8()), 'é', undefined],
    [
      built('longer than twelve bytes', new arrow.Utf8View()),
      'longer than twelve bytes',
      undefined,
    ],
    [built(null, new arrow.Null()), null, undefined],
    [built(null, new arrow.Int32()), null, sql.INTEGER],
  ])('Arrow type %#', (data, value, type) => {
    expect(decoded(data)).toEqual([[{ value, type }]]);
  });

  test("Shoal's own types come back unchanged", () => {
    const parameters = [
      { value: 1n, type: sql.BOOLEAN },
      { value: 9007199254740993n, type: sql.BIGINT },
      { value: 1n - 10n ** 38n, type: sql.decimal(38, 10) },
      { value: -0, type: sql.DOUBLE },
      { value: -1n, type: sql.TIMESTAMP },
      { value: interval(1, -2, -Number.MAX_SAFE_INTEGER), type: sql.INTERVAL },
      { value: '\uFEFF😀' },
      { value: 1n, type: sql.TIME },
      { value: -1n, type: sql.TIMESTAMPTZ },
      { value: 2n ** 62n + 1n, type: sql.TIMESTAMP_NS },
      { value: Uint8Array.of(0, 255), type: sql.BLOB },
      { value: new Uint8Array(16).fill(200), type: sql.UUID },
      { value: '' },
      { value: null },
    ];
    expect(decodeParameters(encodeParameters(parameters).map(overTheWire))).toEqual([parameters]);
  });

  test('what has no SQL value is refused', () => {
    const item = new arrow.Field('item', new arrow.Int32());
    const wide = new arrow.Decimal(0, 40, 256);
    expect(() => decoded(built(null, wide))).toThrow(/has no SQL type/);
    const tooShort = built([1], new arrow.List(item));
    tooShort.valueOffsets[1] = 2 ** 30;
    expect(() => decoded(tooShort)).toThrow(/not a valid/);
    expect(() => decoded(one(new arrow.TimestampSecond(), [2n ** 62n]))).toThrow(/out of range/);
    const [, batch] = encodeParameters([{ value: 'x' }]);
    expect(() => decodeParameters([overTheWire(batch)])).toThrow(/not a valid/);
  });
});
