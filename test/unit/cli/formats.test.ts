import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { formatCsv } from '../../../leader/cli/formats/csv.ts';
import { formatJson } from '../../../leader/cli/formats/json.ts';
import { formatTable } from '../../../leader/cli/formats/table.ts';
import { jsonOf } from '../../../shared/types/json-text.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import { BIGINT, BLOB, BOOLEAN, DOUBLE, INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';

const jsonFor = (cell, type) => jsonOf(parseDatum(cell, type), type);
const columnsOf = (...pairs) => pairs.map(([name, type]) => ({ name, type }));

test('a table lines up wide characters, and shows control characters', async () => {
  const columns = columnsOf(['名前', VARCHAR], ['n', INTEGER]);
  const rows = [
    ['日本語', '1'],
    ['a\n\x1b', '20'],
    [null, null],
  ];
  expect((await text(formatTable(columns, [rows]))).split('\n')).toEqual([
    ' 名前    |    n',
    '---------+------',
    ' 日本語  |    1',
    ' a\\n\\x1b |   20',
    ' NULL    | NULL',
    '(3 rows)',
    '',
  ]);
});

test('a long table repeats its header only where it must widen', async () => {
  const page = (value) => Array(10_000).fill([value]);
  const pages = [page('10'), page('1'), page('100')];
  const lines = (await text(formatTable(columnsOf(['n', INTEGER]), pages))).split('\n');
  expect([...new Set(lines)]).toEqual([
    ...['  n', '----', ' 10', '  1'],
    ...['   n', '-----', ' 100', '(30000 rows)', ''],
  ]);
  expect(lines).toHaveLength(30_006);
});

test('CSV quotes what needs it, and tells NULL from the empty string', async () => {
  const columns = columnsOf(['a,b', VARCHAR], ['c', VARCHAR]);
  const batches = [[[null, '']], [['say "hi"', 'x\r\ny']]];
  expect(await text(formatCsv(columns, batches))).toBe('"a,b",c\n,""\n"say ""hi""","x\r\ny"\n');
  expect(await text(formatCsv(columns, []))).toBe('"a,b",c\n');
});

test('JSON keeps names apart, and quotes the numbers that it lacks', async () => {
  const columns = columnsOf(['a', DOUBLE], ['a', BOOLEAN], ['a_1', VARCHAR]);
  const batches = [
    [],
    [['NaN', 'true', '1']],
    [['-Infinity', null, '"']],
    [['1e+21', 'false', '']],
  ].map((rows) =>
    rows.map((row) =>
      row.map((cell, at) => (cell === null ? null : jsonFor(cell, columns[at].type))),
    ),
  );
  expect(JSON.parse(await text(formatJson(columns, batches)))).toEqual([
    { a: 'NaN', a_2: true, a_1: '1' },
    { a: '-Infinity', a_2: null, a_1: '"' },
    { a: 1e21, a_2: false, a_1: '' },
  ]);
  expect(await text(formatJson(columns, []))).toBe('[]\n');
});

test('nested values are real JSON, with every digit', () => {
  const fields = [
    { name: 'a"', type: { kind: 'list', element: BIGINT } },
    { name: 'm', type: { kind: 'map', key: INTEGER, value: BLOB } },
  ];
  expect(
    jsonFor(`{'a"': [9007199254740993, NULL], m: {1=\\xAA}}`, { kind: 'struct', fields }),
  ).toBe('{"a\\"":[9007199254740993,null],"m":{"1":"\\\\xAA"}}');
});
