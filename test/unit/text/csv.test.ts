import { gzipSync } from 'node:zlib';
import { Encoder } from '@toondepauw/node-zstd';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { complaint, readFiles, save } from './read-text.ts';

const read = (text, options = {}, name = 't.csv') => readFiles(save(name, text), options);
const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');
const zstd = (text) => new Encoder(3).encodeSync(Buffer.from(text));

const CLEAN = 'id,name,price,day\n1,Zoë,1234.5,2024-01-31\n2,"a, ""b""",-0.25,2024-02-03\n';
const RESULT = {
  columns: 'id BIGINT, name VARCHAR, price DOUBLE, day DATE',
  rows: [
    ['1', 'Zoë', '1234.5', '2024-01-31'],
    ['2', 'a, "b"', '-0.25', '2024-02-03'],
  ],
};
const SEMICOLONS = 'id;name;price;day\n1;Zoë;1234,5;31.01.2024\n2;"a, ""b""";-0,25;03.02.2024\n';
const dated = (first, second) => CLEAN.replace('2024-01-31', first).replace('2024-02-03', second);

describe('as people save them', () => {
  test.each([
    ['clean', CLEAN],
    ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', CLEAN.replaceAll('\n', '\r')],
    ['no last line break', CLEAN.trimEnd()],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['semicolons and decimal commas', SEMICOLONS],
    ['points between thousands', SEMICOLONS.replace('1234,5', '1.234,5')],
    ['commas between thousands', CLEAN.replace('1234.5', '"1,234.50"')],
    ['a line that names the separator', `sep=;\r\n${SEMICOLONS}`],
    ['empty rows', `\n${CLEAN.replace('\n2', '\n\n,,,\n  \n2')},,,\n\n`],
    ['a separator at the end of each record', `Prices\n${CLEAN.replace(/(?<=\d)\n/g, ',\n')}`],
    ['a title', `Prices, as of "May"\n\n${CLEAN}`],
    ['a title as wide as the table', `Prices,,,\nPrinted:,2024-05-01,,\n,,,\n${CLEAN}`],
    ['padded names', CLEAN.replace('id,name', ' id , name ')],
    ['a separator at the end of each line', CLEAN.replaceAll('\n', ',\n')],
    ['a space after each separator', CLEAN.replace(/,(?! )/g, ', ')],
    ['backslashes for escapes', CLEAN.replace('""b""', '\\"b\\"')],
    ['a typographic minus', CLEAN.replace('-0.25', '\u22120.25')],
    ['the day first', dated('31/01/2024', '3/2/2024')],
    ['the month first', dated('1/31/2024', '02/03/2024')],
    ['names of months', dated('31-Jan-2024', '"Feb 3, 2024"')],
  ])('%s', async (_, text) => expect(await read(text)).toEqual(RESULT));

  test('one column of unquoted prose is not taken for a title above two', async () => {
    const text = 'name\nSmith, John\nJones, Mary\nLee, Ann\n';
    await expect(read(text)).rejects.toThrow('expected 1 fields, but found 2');
    expect((await read(text, { delim: ';' })).rows).toHaveLength(3);
  });

  test.each(['\n', '\r\n'])(
    'plain and quoted records mix over many windows, with %j',
    async (end) => {
      const noteOf = (at) => (at % 11 === 0 ? `a,"${at}"` : 'x'.repeat(at % 7 === 0 ? 0 : at % 53));
      const field = (note) => (note.includes(',') ? `"${note.replaceAll('"', '""')}"` : note);
      const ids = Array.from({ length: 9000 }, (_, at) => at);
      const text = ['id,note,last', ...ids.map((at) => `${at},${field(noteOf(at))},${-at - 1}`)];
      const { rows } = await read(text.join(end));
      expect(rows).toEqual(ids.map((at) => [`${at}`, noteOf(at) || null, `${-at - 1}`]));
    },
  );

  test('compressed, also in several pieces', async () => {
    const halves = [CLEAN.slice(0, 30), CLEAN.slice(30)];
    const gzipped = Buffer.concat(halves.map((half) => gzipSync(half)));
    expect(await read(gzipped, {}, 't.csv.gz')).toEqual(RESULT);
    expect(await read(Buffer.concat(halves.map(zstd)), {}, 't.csv.zst')).toEqual(RESULT);
    expect(await read(zstd(CLEAN), { compression: 'zstd' })).toEqual(RESULT);
    for (const [name, bytes] of [
      ['t.csv.gz', gzipSync(CLEAN)],
      ['t.csv.zst', zstd(CLEAN)],
    ]) {
      expect(await complaint(read(bytes.subarray(0, -9), {}, name))).toMatch(
        'unexpected end of file',
      );
    }
  });

  test('another encoding must be named', async () => {
    const bytes = Buffer.from('a,b\n1,\x80\xe9\n', 'latin1');
    expect(await complaint(read(bytes))).toMatch(
      /line 2, column 3: the text is not UTF-8 .*encoding/,
    );
    expect((await read(bytes, { encoding: 'windows-1252' })).rows).toEqual([['1', '€é']]);
  });

  test.each([
    ['a,b\n01/02/2024,1\n', { dateformat: '%d/%m/%Y' }, '2024-02-01', /"01\/02\/2024".*dateformat/],
    ['a,b\n"1,234",1\n', { thousands: ',' }, '1234', /"1,234".*decimal_separator/],
    ['a;b\n1.234;1\n', { decimal_separator: '.' }, '1.234', /"1.234".*decimal_separator/],
  ])('%j is ambiguous without %j', async (text, options, value, message) => {
    expect(await complaint(read(text))).toMatch(message);
    expect((await read(text, options)).rows).toEqual([[value, '1']]);
  });

  test('one column settles what another leaves open', async () => {
    expect((await read('a;b;c;d\n1.234;0,5;1/2/2024;1/13/2024\n')).rows).toEqual([
      ['1234', '0.5', '2024-01-02', '2024-01-13'],
    ]);
  });
});

describe('inference', () => {
  test.each([
    ['007\n12', 'VARCHAR', '007'],
    ['+4912345\n+4954321', 'VARCHAR', '+4912345'],
    ['9007199254740993\n1', 'BIGINT', '9007199254740993'],
    ['18446744073709551616\n1', 'DECIMAL(38,0)', '18446744073709551616'],
    ['9007199254740993\n1.5', 'VARCHAR', '9007199254740993'],
    ['1e3\n1.5', 'DOUBLE', '1000'],
    ['TRUE\nno', 'BOOLEAN', 'true'],
    ['13:45:00\n01:02:03.5', 'TIME', '13:45:00'],
    ['2024-01-31\n2024-01-31T10:00:00', 'TIMESTAMP', '2024-01-31 00:00:00'],
    ['1/31/2024 1:05 PM\n2/1/2024 0:00', 'TIMESTAMP', '2024-01-31 13:05:00'],
    [
      '2024-01-31 10:00:00+02\n2024-01-31T10:00:00Z',
      'TIMESTAMP WITH TIME ZONE',
      '2024-01-31 08:00:00+00',
    ],
    ['2024-01-31 10:00:00.123456789\n2024-01-31', 'TIMESTAMP_NS', '2024-01-31 10:00:00.123456789'],
    ['2024-02-30\n2024-01-31', 'VARCHAR', '2024-02-30'],
  ])('%j is %s', async (values, type, first) => {
    const { columns, rows } = await read(`a\n${values}\n`, { header: true });
    expect([columns, rows[0]]).toEqual([`a ${type}`, [first]]);
  });

  test.each([
    ['1,x\n2,y\n', 'column0 BIGINT, column1 VARCHAR', 2],
    ['a,A,,a_1\n1,2,3,4\n', 'a BIGINT, A_2 BIGINT, column2 BIGINT, a_1 BIGINT', 1],
    ['Sales\nland,2023,2024\nx,1,2\n', 'land VARCHAR, 2023 BIGINT, 2024 BIGINT', 1],
    ['x,2023,2024\ny,2001,2009\n', 'column0 VARCHAR, column1 BIGINT, column2 BIGINT', 2],
    ['# by, me\na,b\n1,2\n', 'a BIGINT, b BIGINT', 1],
    ['#a,b\n1,2\n', '#a BIGINT, b BIGINT', 1],
    ['ip,x\n192.168.100.200,1.125\n', 'ip VARCHAR, x DOUBLE', 1],
    ['no,t\n1,2\n', 'no BIGINT, t BIGINT', 1],
    ['a,b\n', 'a VARCHAR, b VARCHAR', 0],
    ['a\n1\n\n2\n', 'a BIGINT', 3],
    ['a\tb\n"x\t5" nail\ny\tz\n', 'a VARCHAR, b VARCHAR', 2],
  ])('%j has the columns %s', async (text, columns, count) => {
    const result = await read(text);
    expect([result.columns, result.rows.length]).toEqual([columns, count]);
  });

  test('numbers have the values that JavaScript reads', async () => {
    const numerals = fc.sample(fc.stringMatching(/^-?(0|[1-9]\d{0,11})\.\d{1,12}$/), {
      seed: 1,
      numRuns: 2000,
    });
    const { rows } = await read(`a\n${numerals.join('\n')}`);
    expect(rows.map(([text]) => Number(text))).toEqual(numerals.map(Number));
  });
});

describe('past the sample', () => {
  const late = (usual, odd) =>
    `n,a\n${lines(300, (at) => `"${at}\n",${at === 250 ? odd : usual}`)}`;
  const options = { sample_size: 10, buffer_size: 256 };

  test.each([
    ['1', '1.5', 'BIGINT'],
    ['1', '007', 'BIGINT'],
    ['1', '99999999999999999999', 'BIGINT'],
    ['1.5', '9007199254740993', 'DOUBLE'],
    ['2024-01-31', '2024-01-31 10:00:00', 'DATE'],
    ['2024-01-31 10:00:00', '2024-01-31 10:00:00+02', 'TIMESTAMP'],
    ['true', '2', 'BOOLEAN'],
  ])('after %s, %s is refused with its line', async (usual, odd, type) => {
    const text = late(usual, odd);
    for (const [name, bytes] of [
      ['t.csv', text],
      ['t.csv.gz', gzipSync(text)],
    ]) {
      const message = await complaint(read(bytes, options, name));
      expect(message).toMatch(
        `file "${name}", line 503, column "a": "${odd}" does not fit ${type}`,
      );
      expect(message).toMatch('sample_size = -1');
    }
    expect((await read(text, { sample_size: -1 })).rows).toHaveLength(300);
  });

  test('an integer too large for a double stays exact', async () => {
    expect((await read(late('1', '9007199254740993'), options)).rows[250][1]).toBe(
      '9007199254740993',
    );
  });
});

describe('broken records', () => {
  const usual = `a,b\n${lines(50_000, () => '1,2')}`;

  test.each([
    ['3\n', /line 50002, column 1: expected 2 fields, but found 1 .*null_padding/],
    ['3,4,5\n', /line 50002, column 1: expected 2 fields, but found 3/],
    ['3,"4\n', /line 50002, column 3: a quote is not closed/],
    ['3,"4"5\n', /line 50002, column 3: a quoted field goes on/],
    [
      `3,${'4'.repeat(20_000)}\n`,
      /line 50002, column \d+: a record is longer than 16384 bytes .*max_line_size/,
    ],
  ])('%#', async (record, message) => {
    const options = { sample_size: 1, buffer_size: 16_384 };
    expect(await complaint(read(usual + record + lines(9000, () => '1,2'), options))).toMatch(
      message,
    );
  });

  test('an empty file has no columns, unless they are given', async () => {
    expect(await complaint(read(''))).toMatch('has no rows to infer columns from');
    expect(await read('', { columns: { a: 'DATE' } })).toEqual({ columns: 'a DATE', rows: [] });
  });
});

describe('options', () => {
  test.each([
    [{ all_varchar: true }, 'a,b\n1,2\n', 'a VARCHAR, b VARCHAR', ['1', '2']],
    [{ header: false }, 'a,b\n', 'column0 VARCHAR, column1 VARCHAR', ['a', 'b']],
    [{ skip: 2, header: true }, 'x,y\n"\n2023,2024\n1,2\n', '2023 BIGINT, 2024 BIGINT', ['1', '2']],
    [{ names: ['x'] }, 'a,b\n1,2\n', 'x BIGINT, b BIGINT', ['1', '2']],
    [{ types: { B: 'DECIMAL(4,2)' } }, 'a,b\n1,2.5\n', 'a BIGINT, b DECIMAL(4,2)', ['1', '2.50']],
    [{ types: ['SMALLINT', 'REAL'] }, 'a,b\n007,0.1\n', 'a SMALLINT, b REAL', ['7', '0.1']],
    [
      { columns: { x: 'INTERVAL', y: 'BLOB' } },
      '2 days,\\xFF\n',
      'x INTERVAL, y BLOB',
      ['2 days', '\\xFF'],
    ],
    [{ nullstr: ['NA', '-'] }, 'a,b\nNA,\n1,x\n', 'a BIGINT, b VARCHAR', [null, '']],
    [{ null_padding: true }, 'a,b\n1\n2,3\n', 'a BIGINT, b BIGINT', ['1', null]],
    [{ skip_empty_rows: false }, 'a,b\n,\n2,3\n', 'a BIGINT, b BIGINT', [null, null]],
    [{ sep: ':', quote: "'" }, "a:b\n'x:y':2\n", 'a VARCHAR, b BIGINT', ['x:y', '2']],
    [
      { timestampformat: '%Y%m%d %I.%M %p' },
      'a\n20240131 1.05 pm\n',
      'a TIMESTAMP',
      ['2024-01-31 13:05:00'],
    ],
  ])('%j', async (options, text, columns, first) => {
    const result = await read(text, options);
    expect([result.columns, result.rows[0]]).toEqual([columns, first]);
  });

  test.each([
    [{ delimeter: ',' }, /no option "delimeter".*"delimiter"/],
    [{ delim: '' }, /delim must be/],
    [{ types: { nam: 'DATE' } }, /the column "nam".*"name"/],
    [{ types: { id: 'INTEGR' } }, /type "integr" does not exist/],
    [{ types: { price: 'SMALLINT' } }, /line 2, column "price": "1234.5" does not fit SMALLINT/],
    [{ columns: { a: 'INTEGER[]' } }, /cannot be read as INTEGER\[\]/],
    [{ dateformat: '%Q' }, /unknown specifier %Q/],
    [{ encoding: 'klingon' }, /no encoding "klingon"/],
  ])('%j is refused', async (options, message) => {
    expect(await complaint(read(CLEAN, options))).toMatch(message);
  });

  test('files with other columns need union_by_name', async () => {
    const paths = [save('a.csv', 'x,y\n1,2\n'), save('b.csv', ''), save('c.csv', 'Y;z\n2,5;q\n')];
    expect(await complaint(readFiles(paths))).toMatch(/file "c.csv", line 1.*union_by_name/);
    expect(await readFiles(paths, { union_by_name: true })).toEqual({
      columns: 'x BIGINT, y DOUBLE, z VARCHAR',
      rows: [
        ['1', '2', null],
        [null, '2.5', 'q'],
      ],
    });
  });
});
