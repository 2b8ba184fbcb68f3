// Apache's own C++ client against a real cluster. SHOAL_ARROW_PREFIX is a conda environment that
// has libarrow-flight-sql.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { tempDir } from '../../harness/temp.ts';

const run = promisify(execFile);
const driver = join(tempDir(), 'driver');
let cluster: TestCluster;

beforeAll(async () => {
  const prefix = process.env.SHOAL_ARROW_PREFIX;
  if (!prefix) throw new Error('set SHOAL_ARROW_PREFIX to an environment with libarrow-flight-sql');
  const source = join(import.meta.dirname, 'driver.cc');
  const lib = join(prefix, 'lib');
  await run('g++', [
    ...['-std=c++20', '-isystem', join(prefix, 'include'), source, '-o', driver],
    ...[`-L${lib}`, `-Wl,-rpath,${lib}`, '-larrow_flight_sql', '-larrow_flight', '-larrow'],
  ]);
  cluster = await startCluster({ nodes: 2, slices: 1 });
}, 300_000);
afterAll(() => cluster?.stop());

/** Gives one new client each command, and checks each reply. */
async function converse(...steps: [command: string, reply: unknown][]) {
  const running = run(driver, [`grpc://${cluster.address}`], { env: {} });
  running.child.stdin?.end(steps.map(([command]) => command.replaceAll('\n', ' ')).join('\n'));
  const replies = (await running).stdout.trimEnd().split('\n');
  expect(replies).toEqual(steps.map(([, reply]) => reply));
}

const matching = (pattern) => expect.stringMatching(pattern);

const TYPES = [
  ['BOOLEAN', 'true', 'bool', 'true'],
  ['SMALLINT', '-32768', 'int16', '-32768'],
  ['INTEGER', '2147483647', 'int32', '2147483647'],
  ['BIGINT', '9007199254740993', 'int64', '9007199254740993'],
  ['REAL', '1.5', 'float', '1.5'],
  ['DOUBLE', '-0.1', 'double', '-0.1'],
  ['DECIMAL(38,2)', `-${'9'.repeat(36)}.99`, 'decimal128(38, 2)', `-${'9'.repeat(36)}.99`],
  ['DECIMAL(4,2)', '-2.50', 'decimal128(4, 2)', '-2.50'],
  ['VARCHAR', 'é😀', 'string', 'é😀'],
  ['DATE', '1969-12-31', 'date32[day]', '1969-12-31'],
  ['TIMESTAMP', '1969-12-31 23:59:59.999999', 'timestamp[us]', '1969-12-31 23:59:59.999999'],
  ['INTERVAL', '14 months 3 days -1 second', 'month_day_nano_interval', '14M3d-1000000000ns'],
  ['TIME', '23:59:59.999999', 'time64[us]', '23:59:59.999999'],
  ['TIMESTAMPTZ', '2024-01-01 01:00:00+01', 'timestamp[us, tz=UTC]', '2024-01-01 00:00:00.000000Z'],
  [
    'TIMESTAMP_NS',
    '1969-12-31 23:59:59.999999999',
    'timestamp[ns]',
    '1969-12-31 23:59:59.999999999',
  ],
  ['BLOB', 'a\\x62', 'binary', 'ab'],
];

test('every type arrives as its Arrow type, with NULLs', () =>
  converse(
    ...TYPES.map(([type, text, arrowType, shown]) => [
      `query SELECT v FROM (VALUES (1, '${text}'::${type}), (2, NULL)) t(n, v) ORDER BY n`,
      `(v: ${arrowType}) [${shown}] [null]`,
    ]),
  ));

test('UUIDs and nested values arrive as such', () =>
  converse(
    [`schema SELECT NULL::UUID AS v`, '(v: extension<arrow.uuid>)'],
    [
      `query SELECT v::STRUCT(a INTEGER[], m MAP(VARCHAR, DATE)) AS v
       FROM (VALUES ('{a: [7, NULL], m: {k=2024-02-29}}'), (NULL)) t(v)`,
      matching(/^\(v: struct<a: list<item: int32>, m: map<string, date32\[day\]>>\)/),
    ],
  ));

test('an empty result has its schema, and names may repeat', () =>
  converse(
    ['query SELECT n FROM generate_series(1::BIGINT, 3) t(n) WHERE n > 5', '(n: int64)'],
    [
      `query SELECT 1 AS a, 'x' AS a, 2 AS __proto__`,
      '(a: int32, a: string, __proto__: int32) [1|x|2]',
    ],
    ['schema SELECT 1::SMALLINT AS "é"', '(é: int16)'],
  ));

test('a result of many messages arrives whole', () =>
  converse(['count SELECT n, n::VARCHAR FROM generate_series(1, 1000000) t(n)', '1000000']));

test('the client goes on after an error', () =>
  converse(
    ['query SELECT 1 FROM FROM', matching(/^error: Invalid.*SQLSTATE: 42601/)],
    ['query SELECT nme FROM (VALUES (1)) t(name)', matching(/HINT: .*"name".*SQLSTATE: 42703/)],
    ['count SELECT 1 / (n - 500000) FROM generate_series(1, 500000) t(n)', matching(/22012/)],
    [`query SELECT '${'語'.repeat(20_000)}'::INTEGER`, matching(/語.*SQLSTATE: 22P02/)],
    ['update SET no_such_setting = 1', matching(/^error: .*no_such_setting/)],
    ['query SELECT 1 AS one', '(one: int32) [1]'],
  ));

test('a prepared statement runs again with other parameters', () =>
  converse(
    [
      'prepare SELECT count(*) AS c FROM generate_series(1::BIGINT, 10) t(n) WHERE n > $1',
      '($1: int64) (c: int64)',
    ],
    ['execute', matching(/^error: .*\$1/)],
    ['bind int64 [3]', 'ok'],
    ['execute', '(c: int64) [7]'],
    ['bind string ["8"]', 'ok'],
    ['execute', '(c: int64) [2]'],
    ['bind int64 [null]', 'ok'],
    ['execute', '(c: int64) [0]'],
    ['bind int64 [1, 2]', 'ok'],
    ['execute', matching(/one row of parameters, not 2/)],
  ));

test.each([
  ['bool [true]', 'true'],
  ['int16 [-7]', '-7'],
  ['int64 [9007199254740993]', '9007199254740993'],
  ['float [1.5]', '1.5'],
  ['double [0.1]', '0.1'],
  [`decimal ["-${'9'.repeat(36)}.99"]`, `-${'9'.repeat(36)}.99`],
  [`string ["it's é"]`, "it's é"],
  ['date [-1]', '1969-12-31'],
  ['timestamp [-1]', '1969-12-31 23:59:59.999'],
  ['interval [[0, 2, 3000000000]]', '2 days 00:00:03'],
  ['dictionary ["coded"]', 'coded'],
  ['union [[1, 42]]', '42'],
])('a parameter of %s', (parameter, text) =>
  converse(
    ['prepare SELECT CAST(? AS VARCHAR) AS v', '($1: string) (v: string)'],
    [`bind ${parameter}`, 'ok'],
    ['execute', `(v: string) [${text}]`],
  ),
);

test('a statement without rows runs once by any route', () =>
  converse(
    ['query CREATE VIEW a AS SELECT 1 AS n', '()'],
    ['update CREATE VIEW b AS SELECT 2 AS n', '0'],
    ['prepare CREATE VIEW c AS SELECT 3 AS n', '() ()'],
    ['execute-update', '0'],
    ['prepare CREATE VIEW d AS SELECT 4 AS n', '() ()'],
    ['execute', '()'],
    ['query SELECT a.n + b.n + c.n + d.n AS n FROM a, b, c, d', '(n: int32) [10]'],
  ));

test('settings last for a connection or a login, and reach no other', async () => {
  const [on, off] = [matching(/\[true\]$/), matching(/\[false\]$/)];
  const show = 'query SHOW enable_code_cache';
  await converse(['update SET enable_code_cache = false', '0'], [show, off]);
  await converse(
    [show, on],
    ['login', 'ok'],
    ['query SET enable_code_cache = false', '()'],
    [show, off],
    ['logout', 'closed'],
    [show, matching(/^error: .*SQLSTATE: 28000/)],
  );
});

test('GetSqlInfo names the server', () =>
  converse(
    ['info 0', 'rows: [0|Shoal]'],
    ['info 4', 'rows: [4|true]'],
    ['info 8', 'rows: [8|0]'],
    ['info 77', 'rows:'],
  ));
