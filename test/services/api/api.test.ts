// The built package, imported by its name as a user's program imports it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as shoal from 'shoal';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { makeCertificates } from '../../harness/certificates.ts';
import { startCluster } from '../../harness/cluster.ts';
import { tempDir } from '../../harness/temp.ts';

const run = promisify(execFile);
const ENDLESS = 'SELECT max(n % 7) AS endless FROM generate_series(1, 1000000000000) t(n)';
const data = tempDir();
let db: shoal.Connection;

beforeAll(async () => {
  db = await shoal.open({ data, slices: 1 });
});
afterAll(() => db?.close());

const only = async (sql, parameters?) => (await db.query(sql, parameters)).rows[0].v;
const statusOf = (word) =>
  only(`SELECT status AS v FROM sys_query_history WHERE query_text LIKE $1`, [`%AS ${word} %`]);

/** A folder in which `shoal` is this package. */
function project(files: Record<string, string>) {
  const folder = tempDir();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/shoal'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test('the package exports three names', () => {
  expect(Object.keys(shoal).sort()).toEqual(['ShoalError', 'connect', 'open']);
});

test('every type comes back exactly', async () => {
  const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
  const asText = (type, text) => [type, text, text];
  const cases = [
    ['BOOLEAN', 'false', false],
    ['SMALLINT', '-32768', -32768],
    ['INTEGER', '2147483647', 2147483647],
    ['BIGINT', '9007199254740993', 9007199254740993n],
    ['REAL', '0.1', Math.fround(0.1)],
    ['DOUBLE', '-Infinity', -Infinity],
    asText('DECIMAL(38,2)', `-${'9'.repeat(36)}.90`),
    asText('VARCHAR', '\uFEFFé😀'),
    asText('DATE', '1969-12-31'),
    asText('TIME', '23:59:59.999999'),
    asText('TIMESTAMP', '1969-12-31 23:59:59.999999'),
    asText('TIMESTAMP_NS', '1969-12-31 23:59:59.999999999'),
    ['TIMESTAMP WITH TIME ZONE', '2024-01-01 01:00:00+01', '2024-01-01 00:00:00+00'],
    asText('INTERVAL', '1 year 2 mons 3 days 00:00:00.000001'),
    asText('UUID', UUID),
    ['BLOB', 'a\\x00', Uint8Array.of(97, 0)],
    ['BIGINT[]', '[1, NULL]', [1n, null]],
    ['STRUCT(a DATE, b BOOLEAN[])', '{a: 2024-02-29, b: [true]}', { a: '2024-02-29', b: [true] }],
    ['MAP(INTEGER, VARCHAR)', '{7=x}', new Map([[7, 'x']])],
  ];
  const items = cases.map(([type], at) => `CAST(? AS ${type}) AS c${at}`);
  const sql = `SELECT ${items.join(', ')}`;
  const rowOf = (pick) => Object.fromEntries(cases.map((each, at) => [`c${at}`, pick(each)]));
  const texts = cases.map(([, text]) => text);
  expect(await db.query(sql, texts)).toStrictEqual({
    columns: cases.map(([type], at) => ({ name: `c${at}`, type })),
    rows: [rowOf((each) => each[2])],
  });
  expect((await db.query(sql, Array(cases.length).fill(null))).rows).toEqual([rowOf(() => null)]);
});

test('parameters keep their values', async () => {
  const same = [true, -7, 0.1, -0, Number.NaN, 2n ** 63n - 1n, "it's; --", Uint8Array.of(0, 255)];
  const given = [...same, 2 ** 40, 10n ** 30n, new Date(-1)];
  const { rows } = await db.query(`SELECT ${given.map(() => '?').join(', ')}`, given);
  const converted = [2n ** 40n, `1${'0'.repeat(30)}`, '1969-12-31 23:59:59.999+00'];
  expect(Object.values(rows[0])).toEqual([...same, ...converted]);

  const awkward = [['a,b', "'", '\\', 'NULL', '', null], null, []];
  expect(await only('SELECT $1::VARCHAR[][] AS v', [awkward])).toEqual(awkward);
  const among = 'SELECT count(*) AS v FROM generate_series(1, 9) t(n) WHERE n = ANY($1)';
  expect(await only(among, [[2, 4, 11]])).toBe(2n);
});

test.each([[[undefined]], [[{}]], [[new Date(Number.NaN)]], [[10n ** 38n]], ['text']])(
  'the parameters %o are refused',
  (parameters) =>
    expect(db.query('SELECT $1', parameters)).rejects.toMatchObject({ sqlState: '22023' }),
);

test('no name of a column is lost', async () => {
  const { rows } = await db.query('SELECT 1 AS a, 2 AS a, 3 AS __proto__');
  expect(JSON.stringify(rows)).toBe('[{"a":1,"a_1":2,"__proto__":3}]');
});

test('a write tells its rows, and an error its SQLSTATE', async () => {
  expect(await db.query('CREATE TABLE kept (n INTEGER)')).toEqual({ columns: [], rows: [] });
  expect((await db.query('INSERT INTO kept VALUES (?), (?)', [1, 2])).rowsAffected).toBe(2);
  const error = await db.query('FROM kep').catch((thrown) => thrown);
  expect(error).toBeInstanceOf(shoal.ShoalError);
  expect(error).toMatchObject({ sqlState: '42P01', hint: expect.stringContaining('kept') });
  expect(await only('SELECT count(*) AS v FROM kept')).toBe(2n);
});

test('a stream gives Arrow batches, and leaving it cancels the query', async () => {
  const sizes = [];
  for await (const batch of db.stream('FROM generate_series(1, $1) t(n)', [300_000])) {
    sizes.push(batch.getChild('n').length);
  }
  expect(sizes.length).toBeGreaterThan(1);
  expect(sizes.reduce((a, b) => a + b)).toBe(300_000);

  const empty = [];
  for await (const { numRows, schema } of db.stream('SELECT 1 AS n WHERE false')) {
    empty.push([numRows, String(schema.fields)]);
  }
  expect(empty).toEqual([[0, 'n: Int32']]);

  const sql = 'SELECT n AS unread FROM generate_series(1, 1000000000000) t(n)';
  for await (const _ of db.stream(sql)) break;
  await vi.waitFor(async () => expect(await statusOf('unread')).toBe('canceled'), 30_000);
});

test('a signal cancels the query on the cluster, and its reason is thrown', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const outcome = db.query(ENDLESS, [], { signal }).catch((error) => error);
  await vi.waitFor(async () => expect(await statusOf('endless')).toBe('running'), 30_000);
  controller.abort();
  expect(await outcome).toBe(signal.reason);
  await vi.waitFor(async () => expect(await statusOf('endless')).toBe('canceled'), 30_000);
  await expect(db.query('SELECT 1', [], { signal })).rejects.toBe(signal.reason);
});

test('a query that is cancelled as it starts still ends', async ({ onTestFinished }) => {
  onTestFinished(async () => void (await db.query('RESET ALL')));
  await db.query('SET enable_code_cache = false');
  // One of these deadlines falls between the task and the fetch of its rows.
  for (let ms = 1; ms <= 24; ms++) {
    await db.query(`SET statement_timeout = ${ms}`);
    await expect(db.query(ENDLESS)).rejects.toMatchObject({ sqlState: '57014' });
  }
});

test('connect logs in over TLS, and what open stored is there', async ({ onTestFinished }) => {
  await db.query('CREATE TABLE stored (n INTEGER)');
  const { flags, ca } = makeCertificates(tempDir());
  const env = { SHOAL_ADMIN_PASSWORD: 'a long password' };
  const args = [...flags, '--data', data];
  const cluster = await startCluster({ nodes: 0, slices: 1, args, env });
  onTestFinished(() => cluster.stop());
  const tls = { ca: readFileSync(ca, 'utf8') };
  await expect(shoal.connect(cluster.address, { tls })).rejects.toMatchObject({
    sqlState: '28P01',
  });
  const remote = await shoal.connect(cluster.address, { tls, password: 'a long password' });
  expect((await remote.query('SHOW TABLES')).rows).toContainEqual({ name: 'stored' });
  await remote[Symbol.asyncDispose]();
  await expect(remote.query('SELECT 1')).rejects.toMatchObject({ sqlState: '08006' });
});

test.each([
  [{ nodes: 0 }, /nodes must be/],
  [{ dataDir: 'x' }, /no option "dataDir"/],
  ['warehouse', /must be an object/],
  [{ memoryLimit: 4 }, /with a unit/],
  [{ memoryLimit: '1MB' }, /too small/],
])('open refuses %o', (options, message) => expect(shoal.open(options)).rejects.toThrow(message));

test("the README's example runs, and leaves its process as it was", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'));
  const host = `
    const state = () => JSON.stringify([process.eventNames(), process.env, Error.stackTraceLimit]);
    console.log('start');
    const before = state();
    await import('./example.mjs');
    console.log(state() === before);`;
  const cwd = project({ 'example.mjs': example, 'host.mjs': host });
  const TMPDIR = tempDir();
  const output = await run(process.execPath, ['host.mjs'], { cwd, env: { TMPDIR } });
  expect(output).toEqual({ stdout: "start\n[ { name: 'cod' } ]\ntrue\n", stderr: '' });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('a program that never closes still ends, and its cluster with it', async () => {
  const cwd = project({ 'host.cjs': `require('shoal').open().then((db) => db.query('SELECT 1'))` });
  const TMPDIR = tempDir();
  const host = spawn(process.execPath, ['host.cjs'], { cwd, env: { TMPDIR } });
  // The leader and its node share this pipe, so it closes only when they too have gone.
  host.stderr.resume();
  expect(await once(host, 'close')).toEqual([0, null]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("the types check a user's program", async () => {
  const program = `
    import { type Connection, connect, open, type Row, ShoalError } from 'shoal';
    await using db: Connection = await open({ data: 'warehouse', nodes: 2 });
    const { signal } = new AbortController();
    const typed = await db.query<{ n: bigint }>('SELECT ?', [1, [new Date()], null], { signal });
    export const n: bigint = typed.rows[0].n;
    export const rows: Row[] = (await db.query('SELECT 1')).rows;
    for await (const batch of db.stream('SELECT 1')) {
      // @ts-expect-error
      batch.numRows satisfies string;
    }
    await connect('h:1', { tls: { ca: '' } }).catch((e) => e instanceof ShoalError && e.sqlState);
    // @ts-expect-error
    await db.query('SELECT ?', [undefined]);
    // @ts-expect-error
    await open({ nodes: '2' });`;
  const cwd = project({ 'program.mts': program });
  const flags =
    '--strict --noEmit --skipLibCheck --module nodenext --target es2022 --types node --typeRoots';
  const args = [...flags.split(' '), resolve('node_modules/@types'), 'program.mts'];
  const { stdout } = await run(resolve('node_modules/.bin/tsc'), args, { cwd }).catch((e) => e);
  expect(stdout).toBe('');
});
