// Apache's own C++ client, and pyarrow, against a real cluster. SHOAL_ARROW_PREFIX is a conda
// environment that has libarrow-flight-sql and pyarrow.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { tempDir } from '../../harness/temp.ts';

const run = promisify(execFile);
const driver = join(tempDir(), 'driver');
const prefix = process.env.SHOAL_ARROW_PREFIX;
let cluster: TestCluster;

beforeAll(async () => {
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

const failing = (sqlState) => matching(new RegExp(`^error: .*SQLSTATE: ${sqlState}`));
const ok = (command) => [command, 'ok'];
const sumOf = (table, sum) => [
  `query SELECT sum(a)::INTEGER AS s FROM ${table}`,
  `(s: int32) [${sum}]`,
];

test('GetSqlInfo names the server and what it can do', () =>
  converse(
    ['list info 0', 'rows: [0|Shoal]'],
    ['list info 4', 'rows: [4|true]'],
    ['list info 8', 'rows: [8|2]'],
    ['list info 548', 'rows: [548|1600]'],
    ['list info 77', 'rows:'],
    ['list info', matching(/\[508\|.*SELECT.*\[510\|.*upper.*\[576\|false\]$/)],
  ));

test('metadata lists what the user has rights to', async () => {
  for (const sql of [
    'CREATE SCHEMA shop',
    'CREATE TABLE shop.items (x INT, y INT, name VARCHAR(9), CONSTRAINT pk PRIMARY KEY (y, x))',
    `CREATE TABLE shop.sale_lines (p INT NOT NULL, q INT, price DECIMAL(7,2), tags DATE[],
       CONSTRAINT fk FOREIGN KEY (q, p) REFERENCES shop.items (y, x))`,
    'CREATE VIEW shop."sale-names" AS SELECT name FROM shop.items',
    'CREATE SCHEMA shut',
    `CREATE USER clerk PASSWORD 'password'`,
    'GRANT USAGE ON SCHEMA shop TO clerk',
    'GRANT SELECT ON shop.sale_lines TO clerk',
  ]) {
    await cluster.query(sql);
  }
  const [items, view, lines] = ['items|TABLE', 'sale-names|VIEW', 'sale_lines|TABLE'].map(
    (table) => `[dev|shop|${table}]`,
  );
  const link = (to, from, at) =>
    `[dev|shop|items|${to}|dev|shop|sale_lines|${from}|${at}|fk|pk|3|3]`;
  const links = `rows: ${link('y', 'q', 1)} ${link('x', 'p', 2)}`;
  await converse(
    ['list catalogs', 'rows: [dev]'],
    ['list table-types', 'rows: [LOCAL TEMPORARY] [SYSTEM TABLE] [TABLE] [VIEW]'],
    ['list schemas dev sh__', 'rows: [dev|shop] [dev|shut]'],
    ['list schemas other', 'rows:'],
    ['list tables - shop', `rows: ${items} ${view} ${lines}`],
    ['list tables dev - sale_%', `rows: ${view} ${lines}`],
    ['list tables dev - sale\\_%', `rows: ${lines}`],
    ['list tables - shop - VIEW', `rows: ${view}`],
    ['list tables - - pg_class', 'rows: [dev|pg_catalog|pg_class|SYSTEM TABLE]'],
    [
      'columns sale_lines',
      '(p: int32 not null, q: int32, price: decimal128(7, 2), tags: list<item: date32[day]>) ' +
        'shop:INTEGER:0 shop:INTEGER:0 shop:DECIMAL:7 shop:DATE[]:0',
    ],
    ['columns sale-names', '(name: string) shop:VARCHAR:9'],
    ['list primary shop items', 'rows: [dev|shop|items|y|1|pk] [dev|shop|items|x|2|pk]'],
    ['list primary public items', 'rows:'],
    ['list imported - sale_lines', links],
    ['list imported shop items', 'rows:'],
    ['list exported shop items', links],
    ['list cross shop items shop sale_lines', links],
    ['list cross shop sale_lines shop items', 'rows:'],
    [
      'list types',
      matching(/^rows: \[BOOLEAN\|-7\|.*\[DECIMAL\|3\|38\|.*precision.*\[TIMESTAMP_NS/),
    ],
    [
      'list types 91',
      "rows: [DATE|91|10|'|'|null|1|false|2|null|false|null|null|null|null|9|1|null|null]",
    ],
    ok('login clerk'),
    ['list schemas - sh%', 'rows: [dev|shop]'],
    ['list tables - shop', `rows: ${lines}`],
    ['list primary shop items', 'rows:'],
    ['list imported shop sale_lines', 'rows:'],
    ok('bind int32 [1]'),
    ['ingest shop sale_lines create replace', failing('42501')],
    ok('bind int32 [1]'),
    ['ingest shop sale_lines create append', failing('42501')],
  );
});

test('bulk ingest creates, appends and replaces as its options say', () => {
  const load = (values, options, reply) => [ok(`bind ${values}`), [`ingest ${options}`, reply]];
  return converse(
    ...load('int32 [1]', '- loaded fail append', failing('42P01')),
    ...load('int32 [1, 2, null]', '- loaded create fail', '3'),
    ...load('int32 [4]', 'public loaded create fail', failing('42P07')),
    ...load('int64 [8]', 'public loaded fail append', '1'),
    ...load('int32 []', '- loaded fail append', '0'),
    ...load('int64 [16, 4294967296]', '- loaded fail append', failing('22003')),
    sumOf('loaded', 11),
    ...load('timestamp [9223372036854775807]', '- loaded fail replace', failing('22003')),
    sumOf('loaded', 11),
    ...load('dictionary ["x"]', '- loaded fail replace', '1'),
    ...load('int32 [32]', '- loaded create fail temporary', '1'),
    sumOf('loaded', 32),
    ['query FROM public.loaded', '(a: string) [x]'],
    ...load('int32 [1]', 'public loaded create fail temporary', failing('22023')),
    ...load('int32 [1]', '- x";DROP/**/TABLE/**/loaded;-- create fail', '1'),
    ['list tables - public x%', 'rows: [dev|public|x";DROP/**/TABLE/**/loaded;--|TABLE]'],
  );
});

test('a transaction holds the statements that name it, and no others', () =>
  converse(
    ['update CREATE TABLE ledger (a INTEGER)', '0'],
    ['update CREATE TEMP TABLE scratch AS SELECT 5 AS a', matching(/^\d$/)],
    ok('transaction begin'),
    ['update INSERT INTO ledger FROM scratch', '1'],
    ['outside update INSERT INTO ledger VALUES (100)', '1'],
    ['outside query SELECT count(*) AS c FROM ledger', '(c: int64) [1]'],
    ok('transaction mark'),
    ok('bind int32 [10, 20]'),
    ['ingest - ledger fail append', '2'],
    sumOf('ledger', 35),
    ['update INSERT INTO ledger VALUES (1 / 0)', failing('22012')],
    ok('transaction return'),
    ok('transaction release'),
    ['prepare INSERT INTO ledger VALUES (?)', '($1: int32) ()'],
    ok('bind int32 [1, 2]'),
    ['execute-update', '2'],
    ok('transaction commit'),
    ['execute-update', failing('25P01')],
    sumOf('ledger', 108),
    sumOf('scratch', 5),

    ok('transaction begin'),
    ['update DROP TABLE ledger', '0'],
    ok('transaction rollback'),
    ok('transaction begin'),
    ['update TRUNCATE ledger', matching(/^\d$/)],
    ['query SELECT nothing', failing('42703')],
    ['transaction commit', failing('25P02')],
    sumOf('ledger', 108),
  ));

test("a transaction has its session's role and settings, and keeps what is local", () =>
  converse(
    ['update CREATE ROLE visitor', '0'],
    ['update SET app.n = 1', '0'],
    ok('transaction begin'),
    ['query SHOW app.n', matching(/\[1\]$/)],
    ['update SET LOCAL app.n = 2', '0'],
    ['outside query SHOW app.n', matching(/\[1\]$/)],
    ['update SET ROLE visitor', '0'],
    ok('transaction commit'),
    ['query SELECT current_user', matching(/\[visitor\]$/)],
    ok('bind int32 [1]'),
    ['ingest - barred create fail', failing('42501')],
  ));

test('an update of several rows of parameters is all or nothing', () =>
  converse(
    ['update CREATE TABLE batched (a INTEGER NOT NULL)', '0'],
    ['prepare INSERT INTO batched VALUES (?)', '($1: int32) ()'],
    ok('bind int32 [1, null]'),
    ['execute-update', failing('23502')],
    ok('bind int32 [2, 4]'),
    ['execute-update', '2'],
    sumOf('batched', 6),
  ));

test('a client that leaves in a transaction frees its locks', async () => {
  await cluster.query('CREATE TABLE held (a INTEGER)');
  await converse(ok('login'), ok('transaction begin'), ['update LOCK held', '0']);
  await converse(ok('transaction begin'), ['update LOCK held', '0'], ok('transaction commit'));
});

test('session options are settings', () =>
  converse(
    ['option enable_code_cache bool false', 'false'],
    ['query SHOW enable_code_cache', matching(/\[false\]$/)],
    ['option enable_code_cache', 'true'],
    ['option query_retries int 0', '0'],
    ['option search_path list nowhere public', 'nowhere, public'],
    ['option schema string public', 'public'],
    ['option app.tenant string acme', 'acme'],
    ['option catalog string dev', 'dev'],
    ['option catalog string other', 'InvalidValue'],
    ['option query_retries string many', 'InvalidValue'],
    ['option no_such_setting int 1', 'InvalidName'],
  ));

test('a query is cancelled before or while it is read', () => {
  const endless = 'SELECT max(n % 7) FROM generate_series(1, 1000000000000) t(n)';
  return converse(
    [`cancel before ${endless}`, failing('57014')],
    [`cancel while ${endless}`, failing('57014')],
    ['cancel before SET query_retries = 1', 'not cancelled'],
    ['poll SELECT 1 AS one', '(one: int32) [1]'],
  );
});

test('pyarrow', async () => {
  const script = join(import.meta.dirname, 'pyarrow-client.py');
  const { stdout } = await run(join(prefix, 'bin/python'), [script, `grpc://${cluster.address}`], {
    env: {},
  });
  expect(stdout.trimEnd().split('\n')).toEqual([
    "[{'answer': 42}]",
    'every type is stored and read',
    'every type is a parameter',
    'other Arrow types are converted',
    'many batches are loaded',
    'tables are listed',
    'it goes on after errors',
    'profiles come as metadata',
  ]);
});
