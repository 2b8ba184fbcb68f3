import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shoal, spawnShoal } from '../harness/cli.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { quoteName, quoteText } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';

const ENDLESS = 'SELECT n FROM generate_series(1, 100000000000) t(n)';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
});
afterAll(() => cluster?.stop());

const sql = (args, options?) => shoal(['sql', '--connect', cluster.address, ...args], options);

function script(contents) {
  const path = join(tempDir(), 'script.sql');
  writeFileSync(path, contents);
  return path;
}

describe('with a cluster of its own', () => {
  test('it answers, and keeps nothing', async () => {
    const cwd = tempDir();
    const query = 'SELECT sum(n) AS total, NULL AS nothing FROM generate_series(1, 100) t(n)';
    expect(await shoal(['sql', '-c', query], { cwd })).toEqual({
      status: 0,
      stdout: ' total | nothing\n-------+---------\n  5050 | NULL\n(1 row)\n',
      stderr: '',
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('a signal ends it and its nodes', async () => {
    const child = spawnShoal(['sql', '--slices', '1', '--format', 'csv', '-c', ENDLESS]);
    await once(child.stdout, 'readable');
    child.kill('SIGINT');
    // The nodes inherit standard error, so it closes only when they have exited too.
    const [stderr] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect([child.exitCode, stderr]).toEqual([130, '']);
  });
});

test('a script stops at its first error, which names the file and the line', async () => {
  const path = script(
    "\uFEFFSELECT ';' AS a;\r\n\r\nSELECT nme FROM (VALUES (1)) t(name);\r\nSELECT 3",
  );
  const { status, stdout, stderr } = await sql(['--format', 'csv', '-f', path]);
  expect([status, stdout]).toEqual([1, 'a\n;\n']);
  expect(stderr).toMatch(
    /^ERROR 42703: .*script\.sql: .*line 3, column 8.*\n.*\n +\^\nHINT: .*\n$/,
  );
});

test('standard input is a script, and flags come from variables', async () => {
  const input =
    'CREATE VIEW seven AS SELECT 7 AS n; SELECT n FROM seven; SELECT 1 AS m WHERE false';
  const env = { SHOAL_CONNECT: `grpc://${cluster.address}`, SHOAL_FORMAT: 'csv', SHOAL_NODES: '' };
  expect(await shoal(['sql'], { input, env })).toEqual({
    status: 0,
    stdout: 'n\n7\nm\n',
    stderr: '',
  });
  expect(await cluster.rows('SELECT n FROM seven')).toEqual([['7']]);
});

test('JSON has every digit, and names and literals stay data', async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it must not be taken for one
  const names = ['__proto__', '`${process.exit(3)}`', `"'\\; --`, '*/\n😀'];
  const hostile = names.map((name) => `${quoteText(name)} AS ${quoteName(name)}`);
  const numbers = `9007199254740993 AS n, 0.10::DECIMAL(30,20) AS n, 'NaN'::DOUBLE AS x, true AS b`;
  const { stdout } = await sql([
    '--format',
    'json',
    '-c',
    `SELECT ${numbers}`,
    '-c',
    `SELECT ${hostile}`,
  ]);
  const [first, second] = stdout.split(/(?<=^\]\n)/m);
  expect(first).toBe(
    '[\n{"n":9007199254740993,"n_1":0.10000000000000000000,"x":"NaN","b":true}\n]\n',
  );
  expect(Object.entries(JSON.parse(second)[0])).toEqual(names.map((name) => [name, name]));
});

test('it ends quietly when its reader leaves', async () => {
  const child = spawnShoal(['sql', '--connect', cluster.address, '--format', 'csv', '-c', ENDLESS]);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  const [stderr] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect([child.exitCode, stderr]).toEqual([0, '']);
});

test('it says so when no leader is there', async () => {
  const gone = await startCluster({ nodes: 0, slices: 1 });
  await gone.stop();
  const { status, stderr } = await shoal(['sql', '--connect', gone.address, '-c', 'SELECT 1']);
  expect(status).toBe(1);
  expect(stderr).toContain(`no Shoal leader answers at ${gone.address}`);
});

test.each([
  [['sql', '--nodes', 'two'], {}, /--nodes.*whole number/],
  [['sql', '--nodes', '0'], {}, /--nodes of 1 or more/],
  [['sql', '--format', 'xml'], {}, /table, csv, json/],
  [['sql', '-c', 'SELECT 1', '-f', 'a.sql'], {}, /cannot be used with/],
  [['sql', '--connect', '127.0.0.1', '--nodes', '2'], {}, /cannot go with --connect/],
  [['sql', '-f', 'missing.sql'], {}, /cannot read "missing.sql": no such file/],
  [['sql'], { input: Buffer.from('\uFEFFSELECT 1', 'utf16le') }, /not UTF-8/],
  [['serve'], { env: { SHOAL_PORT: '70000' } }, /SHOAL_PORT.*0 to 65535/],
  [['compute'], {}, /--leader/],
])('%j is refused', async (args, options, message) => {
  const { status, stdout, stderr } = await shoal(args, { ...options, cwd: tempDir() });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect((await shoal(['--version'])).stdout).toBe(`${version}\n`);
});
