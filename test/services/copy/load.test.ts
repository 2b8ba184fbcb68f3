import { gzipSync } from 'node:zlib';
import { Encoder } from '@toondepauw/node-zstd';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';
import { fileWith, folderWith } from './files.ts';

let cluster: TestCluster;
let oracle: Oracle;
const data = tempDir();

const start = () => startCluster({ nodes: 2, slices: 1, args: ['--data', data] });
beforeAll(async () => {
  [cluster, oracle] = await Promise.all([start(), openOracle()]);
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

const PAIR = 'k INTEGER, v VARCHAR';
const CLEAN = [
  ['1', 'a'],
  ['2', 'é b'],
];

async function define(columns: string) {
  await cluster.rows(`CREATE OR REPLACE TEMP TABLE t (${columns})`);
}

async function load(columns: string, path: string, options = '', list = '') {
  await define(columns);
  await cluster.rows(`COPY t ${list} FROM '${path}' ${options}`);
  return cluster.rows('SELECT * FROM t ORDER BY 1');
}

const lastErrors = (columns = 'line_number, colname, raw_field_value') =>
  cluster.rows(`SELECT ${columns} FROM stl_load_errors
    WHERE query = (SELECT max(query) FROM stl_load_errors) ORDER BY filename, line_number`);

async function parquetOf(select: string, options = '') {
  const path = `${tempDir()}/data.parquet`;
  await oracle.run(`COPY (${select}) TO '${path}' (FORMAT parquet ${options})`);
  return path;
}

test.each([
  ['data', '1|a\n2|é b\n', ''],
  [
    'data.tbl',
    '1|a|\n2|é b|\n',
    "IAM_ROLE default REGION 'us-west-2' COMPUPDATE OFF STATUPDATE ON",
  ],
  ['data', '\uFEFF1|a\r\n2|é b\r\n\r\n\r\n', ''],
  ['data', Buffer.from('\uFEFF1\ta\r\n2\té b', 'utf16le'), String.raw`DELIMITER AS '\t'`],
  [
    'data',
    Buffer.from('1\x01a\n2\x01é b', 'latin1'),
    String.raw`DELIMITER '\001' ENCODING 'latin1'`,
  ],
  ['data', gzipSync('k,v\n1,a\n2,"é b"\n'), 'IGNOREHEADER 1 GZIP FORMAT AS CSV'],
  ['data.zst', new Encoder(1).encodeSync(Buffer.from('1,a\n2,%é b%')), "CSV QUOTE AS '%'"],
  ['data', 'k;v\n1;a\n2;é b\n', "WITH (FORMAT csv, HEADER true, DELIMITER ';')"],
  ['data', 'x,y\n1,a\n2,é b\n', "DELIMITER ',' CSV HEADER"],
  ['data.csv', 'K;v\n1;a\n2;é b\n', ''],
  ['data.csv', '1,a\n2,é b\n', ''],
  ['data', '1\t\\141\n2\t\\xc3\\xa9 b\n', '(FORMAT text)'],
  ['data', 'k;v\n1;\\a\n2;é b\n', "WITH (DELIMITER ';', HEADER MATCH)"],
  ['data', `"1"| "a" \n2|'é b'\n`, 'REMOVEQUOTES'],
  ['data', '1|a   \n2|é b \n', 'TRIMBLANKS'],
  ['data', '{"k": 1, "v": "a", "w": []}\n{"v": "\\u00e9 b", "k": "2"}\n', "JSON 'auto'"],
  ['data', '{\n"K": 1,\n"V": "a"}{"k": 2, "v": "é b"}', "FORMAT AS JSON 'auto ignorecase'"],
  ['data.json', '[{"k": 1, "v": "a"},\n {"k": 2, "v": "é b"}]', ''],
])('spelling %#, of %s, loads as the clean file does', async (name, content, options) => {
  expect(await load(PAIR, fileWith(content, name), options)).toEqual(CLEAN);
});

test.each([
  ['1|\n2|\\N\n3| \n', '', ['', null, ' ']],
  ['1|\n2|x\n3| \n', 'EMPTYASNULL', [null, 'x', ' ']],
  ['1|nil\n2|\\N\n3| \n', "BLANKSASNULL NULL AS 'nil'", [null, '\\N', null]],
  ['1|\0\n2|\n', String.raw`NULL AS '\000'`, [null, '']],
  ['1,\n2,""\n', 'CSV', [null, '']],
  ['1|"a"\n2\n', 'FILLRECORD', ['"a"', null]],
  ['1|a\\|\\\nb\\\\\n2|\\\\N\n', 'ESCAPE', ['a|\nb\\', null]],
  ['1|"a|"b"\n2|it\'s\n', 'REMOVEQUOTES', ['a|"b', "it's"]],
  [Buffer.from('1|a\xffb\n', 'latin1'), "ACCEPTINVCHARS AS '^'", ['a^b']],
])('%j with %s', async (content, options, values) => {
  expect((await load(PAIR, fileWith(content), options)).map(([, v]) => v)).toEqual(values);
});

test.each([
  [
    '31/01/2024|31/01/2024 13:45:00.5',
    "DATEFORMAT 'DD/MM/YYYY' TIMEFORMAT 'DD/MM/YYYY HH24:MI:SS'",
  ],
  ['Jan-31-24|20240131134500.5', "DATEFORMAT 'MON-DD-YY' TIMEFORMAT AS 'YYYYMMDDHHMISS'"],
  ['1/31/2024|2024-01-31T13:45:00.500Z', "DATEFORMAT 'auto' TIMEFORMAT 'auto'"],
  ['20240131|01/31/2024 1:45:00.5 PM', "DATEFORMAT 'auto' TIMEFORMAT 'auto'"],
  ['2024-01-31|1706708700.5', "TIMEFORMAT 'epochsecs'"],
  ['2024-01-31|1706708700500', "TIMEFORMAT 'epochmillisecs'"],
  ['31.01.2024,2024-01-31 13:45:00.5', "(DATEFORMAT '%d.%m.%Y')"],
])('moments %s', async (content, options) => {
  expect(await load('d DATE, m TIMESTAMP', fileWith(content), options)).toEqual([
    ['2024-01-31', '2024-01-31 13:45:00.5'],
  ]);
});

test.each([
  ['1|00/00/00|never\n2|2024-01-31|2024-01-31\n', ''],
  ['{"k":1,"d":"00/00/00","m":7}\n{"k":2,"d":"2024-01-31","m":"2024-01-31"}', "JSON 'auto'"],
])('ACCEPTANYDATE makes NULL of what is no date in %j', async (content, options) => {
  const file = fileWith(content);
  expect(await load('k INT, d DATE, m TIMESTAMP', file, `${options} ACCEPTANYDATE`)).toEqual([
    ['1', null, null],
    ['2', '2024-01-31', '2024-01-31 00:00:00'],
  ]);
});

test('CHAR loses its padding, and VARCHAR the spaces past its length', async () => {
  const file = fileWith('a    |b    \n |c\n');
  expect(await load('c CHAR(3), v VARCHAR(3)', file, 'EMPTYASNULL')).toEqual([
    ['', 'c'],
    ['a', 'b  '],
  ]);
});

test('a header in another order is refused, unless the columns are listed', async () => {
  const [plain, titled] = ['', 'Report\n'].map((top) => fileWith(`${top}B,a\nx,y\n`, 'data.csv'));
  const columns = 'a TEXT, b TEXT';
  for (const [file, options] of [
    [plain, ''],
    [titled, 'CSV IGNOREHEADER 2'],
  ]) {
    expect((await failureOf(load(columns, file, options))).text).toContain('header is "B, a"');
    expect(await load(columns, file, options, '(b, a)')).toEqual([['y', 'x']]);
  }
  const { text } = await failureOf(load('b TEXT, c TEXT', plain, '(HEADER MATCH)'));
  expect(text).toContain('the columns are "b, c"');
});

test('NOLOAD finds bad rows, and stores none of the good', async () => {
  const [text, parquet] = [fileWith('1|a\n2|long\n'), await parquetOf("SELECT 1, 'long'")];
  for (const file of [text, parquet]) {
    expect(await load(PAIR, file, 'NOLOAD')).toEqual([]);
    expect((await failureOf(load('k INT, v VARCHAR(3)', file, 'NOLOAD'))).sqlState).toBe('22001');
  }
});

test('a column list leaves the others their defaults, and an identity is numbered', async () => {
  const columns = "id BIGINT IDENTITY(5, 1), v VARCHAR(2), w VARCHAR DEFAULT 'usual'";
  expect(await load(columns, fileWith('ééé\n'), 'TRUNCATECOLUMNS', '(v)')).toEqual([
    ['5', 'éé', 'usual'],
  ]);
  expect(await load(columns, fileWith('a|b\n'))).toEqual([['5', 'a', 'b']]);
  expect(await load(columns, fileWith('9|a|b\n'), 'EXPLICIT_IDS')).toEqual([['9', 'a', 'b']]);
});

test('a JSONPaths file leads to nested values, even to the same one twice', async () => {
  const paths = fileWith(
    JSON.stringify({ jsonpaths: ['$.a.b[1]', "$['c d']", '$["c d"]', '$.z'] }),
  );
  const file = fileWith(String.raw`{"a": {"b": [0, 7]}, "c d": "x\\n\"y"}`);
  expect(await load('k INT, v TEXT, w TEXT, z INT', file, `JSON '${paths}'`)).toEqual([
    ['7', 'x\\n"y', 'x\\n"y', null],
  ]);
});

test('a path is a file, a glob, a folder, a prefix or a manifest', async () => {
  const entries = [{ url: 'in/a1' }, { url: 'in/gone' }, { url: 'in/a2/deep', mandatory: true }];
  const folder = folderWith({
    'in/a1': '1|a',
    'in/a2/deep': '2|é b',
    'in/_SUCCESS': 'x',
    'in/empty': '',
    list: JSON.stringify({ entries }),
    strict: JSON.stringify({ entries: [{ url: 'in/gone', mandatory: true }] }),
  });
  for (const path of ['in', 'in/', 'in/a', 'in/**/[ad]*']) {
    expect(await load(PAIR, `${folder}/${path}`)).toEqual(CLEAN);
  }
  expect(await load(PAIR, `${folder}/list`, 'MANIFEST')).toEqual(CLEAN);
  expect((await failureOf(load(PAIR, `${folder}/strict`, 'MANIFEST'))).text).toContain('in/gone');
  expect((await failureOf(load(PAIR, `${folder}/none`))).sqlState).toBe('58P01');
});

test('Parquet goes by position, or by name if it has more columns', async () => {
  const rows = "(VALUES (1.2, 'a', 0), (2, 'é b', 0)) r (k, v, w)";
  expect(await load(PAIR, await parquetOf(`SELECT k AS x, v AS y FROM ${rows}`))).toEqual(CLEAN);
  const wide = await parquetOf(`SELECT w, v, k FROM ${rows}`);
  expect(await load(PAIR, wide, 'FORMAT AS PARQUET')).toEqual(CLEAN);
  expect((await failureOf(load('k INT, u INT', wide))).text).toContain('none is named "u"');
});

describe('bad rows', () => {
  const STRICT = 'k SMALLINT NOT NULL, v VARCHAR(3)';

  test.each([
    ['x1|a', '', '22P02', 'k', 'x1'],
    ['40000|a', '', '22003', 'k', '40000'],
    ['|a', '', '23502', 'k', null],
    ['2|long', '', '22001', 'v', 'long'],
    ['2|\xff', '', '22021', 'v', '\uFFFD'],
    ['2', '', '22P04', 'v', null],
    ['2|a|b', 'ESCAPE', '22P04', 'v', null],
    ['2|"a', 'REMOVEQUOTES', '22P04', null, null],
    ['2|"a"b', "CSV DELIMITER '|'", '22P04', null, null],
  ])('%j %s loads nothing, or is passed over', async (line, options, state, column, value) => {
    const file = fileWith(Buffer.from(`1|a\r\n${line}\r\n3|c\r\n`, 'latin1'));
    const { sqlState, text } = await failureOf(load(STRICT, file, options));
    expect(sqlState).toBe(state);
    expect(text).toContain(`file "${file}", line 2${column ? `, column "${column}"` : ''}`);
    expect(text).toContain(value ?? line);
    expect(await cluster.rows('SELECT * FROM t')).toEqual([]);
    expect(await lastErrors()).toEqual([['2', column, value]]);
    expect((await load(STRICT, file, `${options} MAXERROR 1`)).flat()).toEqual([
      '1',
      'a',
      '3',
      'c',
    ]);
  });

  test.each([
    ['IGNOREHEADER 2 passes over it', 'Report|\nk|v\n1|a\n', 'IGNOREHEADER 1'],
    ['The file is not text', gzipSync('1|a\n'), ''],
  ])('the hint says: %s', async (hint, content, options) => {
    expect((await failureOf(load(STRICT, fileWith(content), options))).text).toContain(hint);
  });

  test('in JSON, MAXERROR passes over broken lines too, and counts them', async () => {
    const file = fileWith('{"k": 1,\n{"k": 2, "l": [1]}\n{"k": 3, "l": ["x"]}\n{"l": []}\n');
    const columns = 'k INT NOT NULL, l INT[]';
    expect(await load(columns, file, "JSON 'auto' MAXERROR 3")).toEqual([['2', '[1]']]);
    expect(await lastErrors()).toEqual([
      ['1', null, null],
      ['3', 'l', 'x'],
      ['4', 'k', null],
    ]);
    const { text } = await failureOf(load(columns, file, "JSON 'auto' MAXERROR 2"));
    expect(text).toContain('line 4');
  });

  test('lines are counted through all the parts of a large file, and its quoted breaks', async () => {
    const bad = [3, 60_000, 119_999];
    const record = (k: number) => `${bad.includes(k) ? `x${k}` : k},"${'v'.repeat(100)}\n,"\n`;
    const file = fileWith(`k,v\n${Array.from({ length: 120_000 }, (_, k) => record(k)).join('')}`);
    await define(PAIR);
    const copy = (most: number) =>
      cluster.query(`COPY t FROM '${file}' CSV HEADER MAXERROR ${most}`);
    expect((await failureOf(copy(0))).text).toContain('line 8, column "k": "x3"');
    expect((await copy(3)).rowsAffected).toBe(119_997);
    expect(await lastErrors()).toEqual(bad.map((k) => [`${2 * k + 2}`, 'k', `x${k}`]));
  });

  test.each([
    ['40000', "'a'", 'k', '40000'],
    ['NULL', "'a'", 'k', null],
    ['1', "'long'", 'v', 'long'],
  ])('in Parquet, (%s, %s) is named by its row', async (k, v, column, value) => {
    const file = await parquetOf(
      `SELECT if(i = 5000, ${k}, 1) AS k, if(i = 5000, ${v}, 'a') AS v FROM range(1, 7000) r (i)`,
      ', ROW_GROUP_SIZE 2048',
    );
    const { text } = await failureOf(load(STRICT, file));
    expect(text).toContain(`file "${file}", row 5000, column "${column}"`);
    expect(await lastErrors()).toEqual([['5000', column, value]]);
  });

  test("an error's table is found in svv_table_info", async () => {
    await failureOf(load(STRICT, fileWith('x|a\n')));
    const joined = 'SELECT "table" FROM stl_load_errors JOIN svv_table_info ON tbl = table_id';
    expect(await cluster.rows(joined)).toEqual([['t']]);
  });

  test('stl_load_errors outlives the transaction and the leader', async () => {
    const file = fileWith('1|2024-02-30\n');
    await cluster.rows('BEGIN');
    await failureOf(load('k INT, d DATE', file));
    await cluster.rows('ROLLBACK');
    await cluster.stop();
    cluster = await start();
    expect(await lastErrors('table_name, filename, type, position, raw_line, err_code')).toEqual([
      ['t', file, 'DATE', '2', '1|2024-02-30', '1205'],
    ]);
  });
});

test.each([
  ['BZIP2', '0A000', 'BZIP2'],
  ["FORMAT AS AVRO 'auto'", '0A000', 'AVRO'],
  ['IGNOREHEADERS 1', '0A000', 'IGNOREHEADER"'],
  ['CSV REMOVEQUOTES', '0A000', 'REMOVEQUOTES of COPY from CSV'],
  ['CSV PARQUET', '22023', 'cannot be combined'],
  ['GZIP GZIP', '42601', 'given twice'],
  ["DATEFORMAT 'DD/MM'", '22023', 'must have a year'],
  ["CREDENTIALS 'aws_access_key_id=hush'", '22023', 'needs both'],
  ["CREDENTIALS 'aws_access_key_id=a;aws_secret_access_key=hush' ,", '42601', 'holds a secret'],
  ["ACCESS_KEY_ID 'a' SECRET_ACCESS_KEY hush", '42601', 'holds a secret'],
])('%s is refused', async (options, state, words) => {
  const { sqlState, text } = await failureOf(load(PAIR, fileWith('1|a'), options));
  expect([sqlState, text]).toEqual([state, expect.stringContaining(words)]);
  expect(text + cluster.output()).not.toMatch(/hush/i);
});
