import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { shoal, spawnShoal } from '../../harness/cli.ts';
import { startCluster } from '../../harness/cluster.ts';
import { createSecret, KEYS, type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { psql } from '../../harness/postgres-clients.ts';
import { startProxy } from '../../harness/proxy.ts';
import { tempDir } from '../../harness/temp.ts';

let minio: Minio;
beforeAll(async () => {
  minio = await startMinio();
  await minio.createBucket('shed');
  await minio.put('shed/lake.csv', 'k\n7\n');
});
afterAll(() => minio?.stop());

const sql = (data: string, script: string, env = {}) =>
  shoal(['sql', '--data', data, '--format', 'csv', '-c', script], { env });

function joinNode(address: string, args: string[], env = {}) {
  const node = spawnShoal(['compute', '--leader', address, '--slices', '1', ...args], { env });
  onTestFinished(() => void node.kill());
  return Promise.race([once(node.stdout, 'data'), once(node.stderr, 'data')]).then(String);
}

test('tables, views, identities and secrets outlive the leader, and a move', async () => {
  const [data, moved] = [tempDir(), join(tempDir(), 'moved')];
  writeFileSync(join(data, 'cluster-secret'), 'from an earlier release\n');
  const insert = "INSERT INTO t (k) FROM 's3://shed/lake.csv'";
  const made = await sql(
    data,
    `${createSecret(minio.port)}; CREATE TEMPORARY SECRET gone (TYPE s3, SCOPE 's3://none');
    CREATE TABLE t (id INT IDENTITY(1, 1), k INT); CREATE VIEW v AS FROM t; ${insert};
    BEGIN; ${insert}`,
  );
  expect(made.stderr).toBe('');
  renameSync(data, moved);
  for (const name of readdirSync(`${moved}/catalog/log`)) {
    expect(readFileSync(`${moved}/catalog/log/${name}`, 'utf8')).not.toContain(KEYS.accessKeyId);
  }

  const other = await sql(moved, `FROM v; ${insert}`, { SHOAL_CLUSTER_SECRET: 'another' });
  expect(other.stdout).toBe('id,k\n1,7\n');
  expect(other.stderr).toContain('28000: secret "minio" cannot be decrypted');
  const again = await sql(moved, `${insert}; FROM v ORDER BY id; DROP SECRET gone`);
  expect(again.stdout).toBe('id,k\n1,7\n3,7\n');
  expect(again.stderr).toContain('secret "gone" does not exist');
});

test('on S3, COPY FROM STDIN loads, and a bad row is reported and kept', async () => {
  const [args, env] = [['--data', 's3://shed/piped'], s3Environment(minio.port)];
  const leader = await startCluster({ nodes: 1, slices: 1, args, env });
  onTestFinished(() => leader.stop());
  const copy = 'COPY t FROM STDIN';
  const script = [
    'CREATE TABLE t (k INT)',
    copy,
    copy,
    'FROM t',
    'SELECT count(*) FROM stl_load_errors',
  ];
  const flags = ['-qAt', ...script.flatMap((each) => ['-c', each])];
  const { stdout, stderr } = await psql(leader.pgPort, flags, { input: '7\n\\.\nseven\n' });
  expect(stderr).toContain('STDIN, line 1, column "k": "seven" does not fit INTEGER');
  expect(stdout).toBe('7\n1\n');
});

test('without --data nothing is left, even after Ctrl-C', async () => {
  const folder = tempDir();
  const script = 'CREATE TABLE t AS SELECT 1 AS k; FROM t';
  const options = { env: { TMPDIR: folder }, cwd: folder };
  expect((await shoal(['sql', '-c', script], options)).status).toBe(0);
  expect(readdirSync(folder)).toEqual([]);

  const digits = '(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))';
  const endless = `SELECT count(*) FROM ${[...'abcdefghijkl'].map((name) => `${digits} ${name}`)}`;
  const command = spawnShoal(['sql', '-c', `${script}; ${endless}`], options);
  await once(command.stdout, 'data');
  expect(readdirSync(folder)).toHaveLength(1);
  command.kill('SIGINT');
  await once(command, 'close');
  expect(readdirSync(folder)).toEqual([]);
});

test("a node with a copy of the leader's folder is refused, with the fix", async () => {
  const [data, copy] = [tempDir(), tempDir()];
  const leader = await startCluster({ nodes: 0, slices: 1, args: ['--data', data] });
  onTestFinished(() => leader.stop());
  cpSync(data, copy, { recursive: true });
  const refusal = await joinNode(leader.address, ['--data', copy]);
  expect(refusal).toContain("does not see the leader's --data");
  expect(refusal).toContain(`start it with --data ${data}`);
  expect(await joinNode(leader.address, ['--data', data])).toMatch(/^ready/);
  expect(readdirSync(`${data}/catalog`)).toEqual(['history', 'log']);
});

test('a warehouse on S3 needs one command, and keeps its cluster secret at home', async () => {
  const proxy = await startProxy(minio.port);
  onTestFinished(() => proxy.stop());
  const [data, env] = ['s3://shed/house/', s3Environment(proxy.port)];
  const leader = await startCluster({ nodes: 0, slices: 1, args: ['--data', data], env });
  onTestFinished(() => leader.stop());
  expect(await joinNode(leader.address, ['--data', 's3://shed/other'], env)).toContain(
    'does not see',
  );
  expect(await joinNode(leader.address, ['--data', data], env)).toMatch(/^ready/);
  await leader.rows("CREATE SECRET wrong (TYPE s3, KEY_ID 'no', SECRET 'such')");
  await leader.rows('CREATE TABLE t AS SELECT 1 AS k');
  expect(readdirSync(`${env.XDG_CONFIG_HOME}/shoal`)).toEqual(['cluster-secret']);
  expect(proxy.passages.filter(({ url }) => url.includes('secret'))).toEqual([]);

  await leader.rows('FROM t');
  proxy.reset();
  await leader.rows('FROM t');
  expect(proxy.requests()).toBe(1);
  await leader.rows('SELECT 1');
  expect(proxy.requests()).toBe(1);
  expect((await sql(data, 'FROM t', env)).stdout).toBe('k\n1\n');
});

test.each([
  ['s3://absent/house', 'the bucket of "s3://absent/house/'],
  ['https://127.0.0.1/house', '--data must be a folder or an s3:// URL'],
  ['s3:/shed/house', '--data must be a folder or an s3:// URL'],
  ['package.json', 'not the file "package.json"'],
])('--data %s is refused', async (data, message) => {
  const { status, stderr } = await sql(data, 'SELECT 1', s3Environment(minio.port));
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});
