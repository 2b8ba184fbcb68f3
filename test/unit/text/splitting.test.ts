// At every size of part, a file gives the rows that an independent parser finds in it. A morsel
// that was cut blindly has either no rows, or those that it has when the file is cut in order.

import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { morselsOf, openText, readFiles, save } from './read-text.ts';

const SETTINGS = { seed: 7, numRuns: 15 * Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1) };
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
const many = (arbitrary) => fc.array(arbitrary, { minLength: 30, maxLength: 80 });

/** Gives how many morsels were cut blindly and proved. */
async function expectSameAtEveryCut(name, text, options, expected, view = (row) => row) {
  const source = await openText(save(name, text), options);
  const inOrder = await morselsOf(source, { mustNotMiss: true });
  expect([...inOrder.values()].flat().map(view)).toEqual(expected);
  const proved = [...(await morselsOf(source))].filter(([, rows]) => rows);
  for (const [id, rows] of proved) expect(rows, id).toEqual(inOrder.get(id));
  const packed = await readFiles(save(`${name}.gz`, gzipSync(text)), options);
  expect(packed.rows.map(view)).toEqual(expected);
  return proved.filter(([id]) => !id.endsWith('.0')).length;
}

test('CSV with quotes, separators and line breaks in its fields', async () => {
  const dialect = fc.record({
    delim: fc.constantFrom(',', '\t', '||'),
    escape: fc.constantFrom('"', '\\'),
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    buffer_size: fc.integer({ min: 64, max: 200 }),
    quotesAll: fc.boolean(),
    endsLine: fc.boolean(),
  });
  const field = textOf('a', 'é', '"', ',', '\n', '\r\n', '\t', '\\', ' ', '|');
  let proved = 0;
  const property = fc.asyncProperty(
    dialect,
    many(fc.tuple(field, field, field)),
    async ({ newline, quotesAll, endsLine, ...marks }, rows) => {
      const write = (value) =>
        quotesAll || /[^aé]/.test(value) || value === ''
          ? `"${value.replace(marks.escape === '"' ? /"/g : /["\\]/g, `${marks.escape}$&`)}"`
          : value;
      const lines = rows.map((row) => row.map(write).join(marks.delim));
      const text = lines.join(newline) + (endsLine ? newline : '');
      const peer = { delimiter: marks.delim, escape: marks.escape, record_delimiter: newline };
      const columns = { a: 'VARCHAR', b: 'VARCHAR', c: 'VARCHAR' };
      const options = {
        ...marks,
        columns,
        quote: '"',
        auto_detect: false,
        allow_quoted_nulls: false,
      };
      proved += await expectSameAtEveryCut('t.csv', text, options, parse(text, peer));
    },
  );
  await fc.assert(property, SETTINGS);
  expect(proved).toBeGreaterThan(SETTINGS.numRuns);
});

test('a quoted field that holds what looks like records is not cut', async () => {
  const rows = Array.from({ length: 40 }, (_, at) => [`x\n${'1,2\n'.repeat(9)}3`, `${at}`]);
  const text = `a,b\n${rows.map(([a, b]) => `"${a}",${b}\n`).join('')}`;
  for (const buffer_size of [64, 77, 128]) {
    await expectSameAtEveryCut('t.csv', text, { buffer_size }, rows);
  }
});

test('JSON as lines, as an array and as loose values', async () => {
  const string = textOf('a', '"', '{', '}', ',', ':', '\\', '\n', '😀', '{"a');
  const leaf = fc.oneof(string, fc.integer(), fc.constant(null), fc.record({ a: string }));
  const value = fc.oneof(leaf, fc.array(leaf, { maxLength: 3 }));
  const record = fc.record({ a: value, ' b': leaf }, { requiredKeys: [] });
  const forms = {
    newline_delimited: (rows) => rows.map((row) => `${JSON.stringify(row)}\r\n`).join(''),
    array: (rows, indent) => JSON.stringify(rows, null, indent),
    unstructured: (rows, indent) => rows.map((row) => JSON.stringify(row, null, indent)).join(''),
  };
  let proved = 0;
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(forms)),
    fc.integer({ min: 0, max: 1 }),
    fc.integer({ min: 256, max: 400 }),
    many(record),
    async (format, indent, buffer_size, rows) => {
      const expected = JSON.parse(JSON.stringify(rows)).map((row) => [
        row.a ?? null,
        row[' b'] ?? null,
      ]);
      const options = { format, buffer_size, columns: { a: 'JSON', ' b': 'JSON' } };
      const view = (row) => row.map((text) => JSON.parse(text));
      const text = forms[format](rows, indent);
      proved += await expectSameAtEveryCut('t.json', text, options, expected, view);
    },
  );
  await fc.assert(property, SETTINGS);
  expect(proved).toBeGreaterThan(SETTINGS.numRuns);
});
