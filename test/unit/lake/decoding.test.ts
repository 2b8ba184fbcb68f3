import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { typeName } from '../../../shared/types/sql-type.ts';
import { rewriteFooter } from '../../harness/false-statistics.ts';
import { tempDir } from '../../harness/temp.ts';
import { open, oracle, readRows, specOf, TestNode, write } from './in-process-scan.ts';

const VALUES = {
  flag: 'i % 3 = 0',
  tiny: '(i % 256 - 128)::TINYINT',
  small: '(i * 37 % 65536 - 32768)::SMALLINT',
  int: '(hash(i) % 4294967296)::BIGINT::HUGEINT - 2147483648',
  big: '(hash(i)::HUGEINT - 9223372036854775808)::BIGINT',
  safe: 'i * -1234567890123',
  utiny: '(i % 256)::UTINYINT',
  usmall: '(65535 - i)::USMALLINT',
  uint: '(4294967295 - i)::UINTEGER',
  ubig: 'hash(i)',
  single: '(i * 0.25 - 9)::REAL',
  double: "CASE i WHEN 3 THEN 'nan'::DOUBLE ELSE i * 0.37::DOUBLE - 50 END",
  d4: '(i * 0.01 - 2.5)::DECIMAL(4,2)',
  d18: '(i * 1234567.891 - 99999999)::DECIMAL(18,3)',
  d38: '((i - 200)::HUGEINT * 123456789012345678901234567890123)::DECIMAL(38,0)',
  d30: '(i * 0.5 - 20)::DECIMAL(30,4)',
  day: "DATE '1969-01-01' + (i * 11)::INTEGER",
  micros: "TIMESTAMP '1969-12-31 23:59:59.999999' + to_microseconds(i * 999999999999)",
  millis: "(TIMESTAMP '1969-12-01' + to_milliseconds(i * 99999999))::TIMESTAMP_MS",
  nanos: "(TIMESTAMP '1969-12-01' + to_microseconds(i * 99999999999))::TIMESTAMP_NS",
  zoned: "TIMESTAMPTZ '1969-12-31 23:59:59.5+00' + to_microseconds(i * 99999999999)",
  clock: "TIME '00:00' + to_microseconds(i * 99999999)",
  id: 'md5(i::VARCHAR)::UUID',
  raw: "unhex(repeat('ff0061', i % 5))",
  doc: 'to_json([i])',
  mood: "(['sad', 'glad'])[i % 2 + 1]::ENUM('sad', 'glad')",
  span: 'to_months(i::INTEGER) + to_days(3) + to_milliseconds(i * 7)',
  text: "repeat('é😀x', i % 9) || CASE WHEN i % 9 > 0 THEN i::VARCHAR ELSE '' END",
};
VALUES.int = `(${VALUES.int})::INTEGER`;

/** Every type: distinct values or a few, with NULLs in runs and scattered, or none. */
function everyType({ distinct, nulls, rows = 700 }) {
  const isNull = nulls ? 'n % 7 = 0 OR n BETWEEN 100 AND 180 OR n > 690' : 'false';
  const list = Object.entries(VALUES).map(
    ([name, value]) => `CASE WHEN NOT (${isNull}) THEN ${value} END AS "${name}"`,
  );
  return `SELECT ${list} FROM (SELECT n, n * 7 % ${distinct} AS i FROM range(${rows}) t(n))`;
}

async function expectAsDuckDb(path, choice = {}) {
  const list = choice.names?.join() ?? '*';
  const { rows } = await oracle.query(`SELECT ${list} FROM '${path}'`);
  expect(rows.length).toBeGreaterThan(0);
  expect(JSON.stringify(await readRows(path, choice), null, 1)).toBe(JSON.stringify(rows, null, 1));
}

function writeColumn(element, data, { encoding, ...options } = {}) {
  const filename = join(tempDir(), 'column.parquet');
  const schema = [
    { name: 'root', num_children: 1 },
    { name: 'x', repetition_type: 'OPTIONAL', ...element },
  ];
  parquetWriteFile({ filename, schema, columnData: [{ name: 'x', data, encoding }], ...options });
  return filename;
}

describe('every type reads as in DuckDB', () => {
  for (const version of ['v1', 'v2']) {
    test.each([
      { distinct: 701, nulls: false },
      { distinct: 701, nulls: true },
      { distinct: 11, nulls: false },
      { distinct: 11, nulls: true },
    ])(`${version} encodings, %o`, async (shape) => {
      await expectAsDuckDb(await write(everyType(shape), `PARQUET_VERSION ${version}`));
    });
  }

  test.each(['uncompressed', 'gzip', 'zstd', 'lz4', 'brotli'])('under %s', async (codec) => {
    const query = everyType({ distinct: 701, nulls: true, rows: 100 });
    await expectAsDuckDb(await write(query, `COMPRESSION ${codec}`));
  });

  test('when every value is NULL', async () => {
    await expectAsDuckDb(await write(`${everyType({ distinct: 9, nulls: true })} WHERE n > 690`));
  });
});

test('small and unsigned integers widen to the types that hold them', async () => {
  const source = await open(await write(everyType({ distinct: 3, nulls: false, rows: 3 })));
  const types = Object.fromEntries(source.columns.map(({ name, type }) => [name, typeName(type)]));
  expect(types).toMatchObject({
    tiny: 'SMALLINT',
    utiny: 'SMALLINT',
    usmall: 'INTEGER',
    uint: 'BIGINT',
    ubig: 'DECIMAL(20,0)',
    nanos: 'TIMESTAMP_NS',
  });
});

test.each(['int8', 'int16', 'int32', 'int53', 'int64', 'int128'])(
  'each stored width decodes into %s',
  async (valueClass) => {
    const value = 'nullif(n % 255 - 127, 5)';
    const types = ['INTEGER', 'BIGINT', 'DECIMAL(38,0)'];
    const list = types.map(
      (type, at) => `${value}::${type} p${at}, (${value} % 3)::${type} d${at}`,
    );
    await expectAsDuckDb(await write(`SELECT ${list} FROM range(300) t(n)`), { valueClass });
  },
);

describe('many small v2 pages', () => {
  const rows = Array.from({ length: 900 }, (_, n) => n);
  const holes = (value) => rows.map((n) => (n % 5 === 0 || (n > 300 && n < 600) ? null : value(n)));
  const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  const money = { converted_type: 'DECIMAL', precision: 11, scale: 0 };
  test.each([
    ['RLE', { type: 'BOOLEAN' }, (n) => n % 3 === 0],
    ['PLAIN', { type: 'BOOLEAN' }, (n) => n % 3 === 0],
    ['PLAIN', text, (n) => 'x'.repeat(n % 20)],
    ['RLE_DICTIONARY', text, (n) => `v${n % 17}`],
    ['DELTA_BYTE_ARRAY', text, (n) => `prefix ${n}`],
    ['DELTA_LENGTH_BYTE_ARRAY', text, (n) => `prefix ${n}`],
    ['DELTA_BINARY_PACKED', { type: 'INT64' }, (n) => BigInt(n) ** 6n],
    ['BYTE_STREAM_SPLIT', { type: 'DOUBLE' }, (n) => n / 8],
    ['PLAIN', { type: 'BYTE_ARRAY', ...money }, (n) => BigInt((n - 200) ** 3)],
    ['PLAIN', { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 5, ...money }, (n) => BigInt(-(n ** 3))],
  ])('%s %o', async (encoding, element, value) => {
    await expectAsDuckDb(writeColumn(element, holes(value), { encoding, pageSize: 200 }));
  });
});

test('nanoseconds are exact, also before 1970', async () => {
  const logical_type = { type: 'TIMESTAMP', unit: 'NANOS', isAdjustedToUTC: false };
  const path = writeColumn({ type: 'INT64', logical_type }, [-1n, 1999n]);
  expect(await readRows(path)).toEqual([
    ['1969-12-31 23:59:59.999999999'],
    ['1970-01-01 00:00:00.000001999'],
  ]);
});

test('INT96 reads as in DuckDB', async () => {
  const int96 = ([day, nanos]) => {
    const bytes = Buffer.alloc(12);
    bytes.writeBigInt64LE(nanos);
    bytes.writeInt32LE(day, 8);
    return new Uint8Array(bytes);
  };
  const moments = [
    [2440587, 86_399_999_999_000n],
    [2440588, 0n],
    [1721426, 1000n],
    [5373484, 45_296_789_012_000n],
  ];
  const path = writeColumn({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 }, moments.map(int96));
  rewriteFooter(path, (footer) => {
    footer.field_2[1].field_1 = 3;
    footer.field_4[0].field_1[0].field_3.field_1 = 3;
  });
  await expectAsDuckDb(path);
});

test('text keeps its dictionary only while the codes fit 16 bits', async () => {
  const isCoded = async (distinct) => {
    const query = `SELECT (n % ${distinct})::VARCHAR s FROM range(66000) t(n)`;
    const path = await write(query, 'DICTIONARY_SIZE_LIMIT 100000');
    let coded: boolean;
    const inspect = (batch) => {
      coded = batch.columns[0].codes !== null;
    };
    const { rows } = await new TestNode().read(specOf(await open(path)), { inspect });
    expect(rows.every(([text], n) => text === `${n % distinct}`)).toBe(true);
    return coded;
  };
  expect([await isCoded(65536), await isCoded(65537)]).toEqual([true, false]);
});

test('a decimal of over 38 digits fails only the queries that read it', async () => {
  const path = await write('SELECT 1::DECIMAL(38,2) huge, 7 n');
  rewriteFooter(path, (footer) => {
    footer.field_2[1].field_10.field_5.field_2 = 40;
  });
  expect(await readRows(path, { names: ['n'] })).toEqual([['7']]);
  await expect(readRows(path, { names: ['huge'] })).rejects.toMatchObject({
    sqlState: '0A000',
    message: `column "huge" of "${path}" has type DECIMAL(40,2), which is not supported`,
  });
});

test('a value outside its declared type is corruption, not a miss', async () => {
  const path = await write('SELECT 70000 x');
  rewriteFooter(path, (footer) => {
    footer.field_2[1].field_6 = 16;
  });
  await expect(readRows(path)).rejects.toThrow(
    `Parquet file "${path}" is corrupt: a value out of range for SMALLINT in column "x"`,
  );
});

test('a false row count is refused before memory is set aside', async () => {
  const path = await write('SELECT 1 x');
  rewriteFooter(path, (footer) => {
    footer.field_4[0].field_3 = 10n ** 12n;
  });
  await expect(readRows(path)).rejects.toThrow('is corrupt: too few values in column "x"');
});
