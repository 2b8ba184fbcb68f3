import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDifference } from '../../harness/compare.ts';
import { quoteText } from '../../harness/lake.ts';
import { oracle } from '../lake/in-process-scan.ts';
import { complaint, readFiles, save } from './read-text.ts';

const read = (text, options = {}) => readFiles(save('t.json', text), options);
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

const RECORDS = [
  { id: 1, x: 1.5, on: true, day: '2024-01-31', tags: ['a', 'b\n'], at: { x: 1, y: [{ z: 'é' }] } },
  { at: { y: [], x: null }, tags: [null], id: 2, x: 3, day: null },
  { id: 3, at: { y: [{}, null] } },
];

test.each([
  ['lines', lines(RECORDS)],
  ['an array', JSON.stringify(RECORDS)],
  ['an indented array', JSON.stringify(RECORDS, null, 2)],
  ['indented objects', RECORDS.map((record) => JSON.stringify(record, null, 2)).join('\n')],
])('%s gives what DuckDB reads, also as Windows saves it', async (_, text) => {
  const file = quoteText(save('t.json', text));
  const described = await oracle.rows(`DESCRIBE FROM ${file}`);
  const expected = await oracle.query(
    `SELECT COLUMNS(*)::VARCHAR FROM (SELECT * EXCLUDE x FROM ${file})`,
  );
  for (const form of [text, `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`]) {
    const { columns, rows } = await read(form);
    expect(columns).toBe(described.map(([name, type]) => `${name} ${type}`).join(', '));
    expect(rows.map((row) => row[1])).toEqual(['1.5', '3', null]);
    expect(
      findDifference(
        rows.map((row) => row.toSpliced(1, 1)),
        expected,
      ),
    ).toBeUndefined();
  }
});

test('strings and numbers have the values that JSON.parse gives', async () => {
  const record = fc.record({
    s: fc.string({ unit: 'binary' }),
    n: fc.double({ noNaN: true, min: -1e15, max: 1e15 }),
  });
  const text = lines(fc.sample(record, { seed: 3, numRuns: 500 }));
  const escaped = text.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const expected = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const form of [text, escaped]) {
    const { rows } = await read(form);
    expect(rows.map(([s, n]) => ({ s, n: Number(n) }))).toEqual(expected);
  }
});

test('it takes the texts that JSON.parse takes, and no others', async () => {
  const token = fc.constantFrom(...'[]{}",:0-1.e\\ ', '"a"', 'true', '"a":', '[1', '\\u00e9');
  for (const text of fc.sample(fc.string({ unit: token, minLength: 1, maxLength: 4 }), {
    seed: 5,
    numRuns: 80,
  })) {
    const record = `{"v":${text}}`;
    const isValid = await Promise.resolve(record)
      .then(JSON.parse)
      .then(Boolean, () => false);
    const reading = read(record, { columns: { v: 'JSON' } });
    if (isValid) expect(JSON.parse((await reading).rows[0][0]), text).toEqual(JSON.parse(text));
    else expect(await complaint(reading), text).toMatch('invalid JSON');
  }
});

test.each([
  ['{"a":9007199254740993}', 'a BIGINT', ['9007199254740993']],
  [
    '{"a":[123456789012345678901234567890]}',
    'a DECIMAL(38,0)[]',
    ['[123456789012345678901234567890]'],
  ],
  ['{"a":"x"}\n{"a":{"b": 1}}', 'a VARCHAR', ['"x"', '{"b": 1}']],
  ['{"a":"12"}\n{"a":""}', 'a VARCHAR', ['12', '']],
  ['{"a":"2024-01-31"}\n{"a":""}', 'a VARCHAR', ['2024-01-31', '']],
  ['{"a":{}}', 'a VARCHAR', ['{}']],
  ['{"a":1,"A":2,"__proto__":3}', 'a BIGINT, A_1 BIGINT, __proto__ BIGINT', ['1']],
  ['[1,null,2.5]', 'json DOUBLE', ['1', null, '2.5']],
  ['[1]\n[2,3]\n', 'json BIGINT[]', ['[1]', '[2, 3]']],
  ['[]', 'json VARCHAR', []],
])('%s has the columns %s', async (text, columns, values) => {
  const result = await read(text);
  expect([result.columns, result.rows.map(([first]) => first)]).toEqual([columns, values]);
});

test('objects whose keys are data become maps', async () => {
  const { columns, rows } = await read(
    lines(Array.from({ length: 300 }, (_, at) => ({ m: { [`k${at}`]: at } }))),
  );
  expect([columns, rows[299]]).toEqual(['m MAP(VARCHAR, BIGINT)', ['{k299=299}']]);
});

test('columns chooses keys and types', async () => {
  const columns = { b: 'STRUCT(y INTEGER)', a: 'DECIMAL(3,1)', none: 'DATE' };
  expect((await read('{"a":"1.5","b":{"x":1,"y":2},"c":3}', { columns })).rows).toEqual([
    ["{'y': 2}", '1.5', null],
  ]);
});

test.each([
  ['{"a":"1"}', /line 201, column "a": the string "1" does not fit BIGINT.*sample_size = -1/],
  ['{"a":1.5}', /line 201, column "a": "1.5" does not fit BIGINT/],
  ['{"s":[1]}', /line 201, column "s": the array "\[1\]" does not fit STRUCT/],
  ['{"a":1,"b":2}', /line 201, column 8: the key "b" is not in the rows.*sample_size = -1/],
  ['{"s":{"y":1}}', /line 201, column "s": the key "y" is not in the rows/],
  ['{"a":1,"a":2}', /line 201, column 8: an object has the key "a" twice/],
  ['{"a":1,}', /line 201, column 8: invalid JSON: expected a key/],
  ['{"a":\n1}', /line 201, column 6: .*a line break.*unstructured/],
  ['7', /line 201, column 1: a record is not an object/],
  [`{"a":${'['.repeat(100)}`, /line 201, column \d+: .* nested more than 64 deep/],
  [
    `{"a":1${' '.repeat(300)}}`,
    /line 201, column \d+: a record is longer than 256 bytes.*maximum_object_size/,
  ],
])('past the sample, %s is refused with its line', async (record, message) => {
  const usual = lines(Array(200).fill({ a: 1, s: { x: 1 } }));
  const options = { sample_size: 10, buffer_size: 256 };
  expect(await complaint(read(`${usual}${record}\n${usual}`, options))).toMatch(message);
});

test.each(['[{"a":1}', '[{"a":1},', '[{"a":1},]', '[{"a":1}] x', '['])(
  'the array %s is refused',
  async (text) => {
    expect(await complaint(read(text))).toMatch(/line 1, column \d+: invalid JSON/);
  },
);
