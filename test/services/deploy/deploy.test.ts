// One file, so that the package is packed and installed once for the users' tests and the cluster's.

import { chmodSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { makeCertificates } from '../../harness/certificates.ts';
import { KEYS } from '../../harness/minio.ts';
import { until } from '../../harness/processes.ts';
import { sample } from '../../harness/sample.ts';
import { tempDir } from '../../harness/temp.ts';
import { Project, resolveCompose } from './compose.ts';
import type { Container } from './container.ts';
import { buildImage, type Image } from './image.ts';
import { condaPrefix, run, userEnvironment } from './programs.ts';

const SLOW = { timeout: 300_000 };
const SECRETS = {
  SHOAL_ADMIN_PASSWORD: 'an "admin" $password',
  SHOAL_CLUSTER_SECRET: 'the secret of this cluster',
  SHOAL_REDIS_PASSWORD: 'p@ss/w#rd: 100%',
};

let image: Image;
/** Folders in which the package is installed. */
const installs = { 'npm pack': '', 'a git URL': '' };

/** From a repository of the checkout's files as they stand, committed or not. */
async function installFromGit(): Promise<string> {
  const [repository, folder, env] = [tempDir(), tempDir(), userEnvironment()];
  const author = ['-c', 'user.name=test', '-c', 'user.email='];
  const git = (...args) => run('git', [...author, '--git-dir', repository, ...args], { env });
  await git('init', '--bare');
  await git('--work-tree=.', 'add', '.', ':!node_module[s]', ':!.cach[e]');
  await git('--work-tree=.', 'commit', '--no-gpg-sign', '-qm', 'The checkout');
  await run('npm', ['install', '--prefix', folder, `git+file://${repository}`], {
    cwd: folder,
    env,
  });
  return folder;
}

beforeAll(async () => {
  [image, installs['a git URL']] = await Promise.all([buildImage(), installFromGit()]);
  installs['npm pack'] = join(image.root, 'opt/shoal');
}, 600_000);

describe('the package', () => {
  test('holds the built code, its types, the licences and the README, and nothing else', async () => {
    const { stdout } = await run('tar', ['-tzf', join(installs['npm pack'], 'shoal.tgz')]);
    const files = stdout.trim().replaceAll('package/', '').split('\n');
    expect(files.filter((file) => !/^dist\/.*\.js(\.map)?$/.test(file)).sort()).toEqual([
      'README.md',
      'dist/build.json',
      'dist/console/console.css',
      'dist/console/icon.svg',
      'dist/console/licenses.txt',
      'dist/leader/api/main.d.ts',
      'dist/licenses.txt',
      'package.json',
    ]);
  });

  test("has the lock file's dependencies in the image, and none that is for development", () => {
    const packagesIn = (path: string) => JSON.parse(readFileSync(path, 'utf8')).packages;
    const locked = packagesIn('package-lock.json');
    const { 'node_modules/shoal': own, ...installed } = packagesIn(
      join(installs['npm pack'], 'node_modules/.package-lock.json'),
    );
    expect(own.bin).toHaveProperty('shoal');
    const isStray = (path: string) =>
      locked[path]?.version !== installed[path].version || locked[path].dev;
    expect(Object.keys(installed).filter(isStray)).toEqual([]);
  });

  describe.each([
    [20, 'node20', 1],
    [24, 'node24', 0],
  ])('on Node %i', (major, conda, turn) => {
    test.each(sample(Object.keys(installs), 2, turn))(
      "from %s, runs the demo and the README's example",
      SLOW,
      async (source) => {
        const cwd = installs[source];
        const env = {
          PATH: `${cwd}/node_modules/.bin:${condaPrefix(conda)}/bin`,
          TMPDIR: tempDir(),
        };
        const [, example] = /^```js\n(.*?)^```/ms.exec(readFileSync('README.md', 'utf8'));
        writeFileSync(join(cwd, 'example.mjs'), example);
        const [version, demo, api] = await Promise.all([
          run('node', ['--version'], { env }),
          run('shoal', ['demo'], { cwd, env }),
          run('node', ['example.mjs'], { cwd, env }),
        ]);
        expect(version.stdout).toMatch(`v${major}.`);
        expect(demo.stdout).toMatch(/files: 42\/84.*Second run: .*compiled: 0/s);
        expect(demo.stderr).toBe('');
        expect(api).toEqual({ stdout: "[ { name: 'cod' } ]\n", stderr: '' });
      },
    );
  });
});

describe('the compose file', () => {
  test.each(Object.keys(SECRETS))('has no default for %s', async (name) => {
    await expect(resolveCompose({ ...SECRETS, [name]: '' })).rejects.toThrow(
      `required variable ${name} is missing a value`,
    );
  });

  test('publishes ports on loopback alone, can scale, and waits out a drain', async () => {
    const { leader, compute, redis } = (await resolveCompose(SECRETS)).services;
    expect(leader.ports).toMatchObject([
      { host_ip: '127.0.0.1', target: 50051 },
      { host_ip: '127.0.0.1', target: 5439 },
      { host_ip: '127.0.0.1', target: 8439 },
    ]);
    expect([compute.ports, compute.container_name, redis.ports]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    for (const { stop_grace_period, environment } of [leader, compute]) {
      const [, seconds] = /^(\d+)s$/.exec(stop_grace_period);
      expect(Number(seconds)).toBeGreaterThan(Number(environment.SHOAL_DRAIN_TIMEOUT));
    }
  });
});

describe("the compose file's cluster, a network namespace for each host", () => {
  const LOAD = `CREATE TABLE t DISTKEY (n) AS SELECT n, n % 10 AS k FROM generate_series(1, 10000) s(n)`;
  // Rows must cross between nodes. Each of 1 to 10,000 meets the row n % 10, but for the multiples of ten.
  const JOIN = 'SELECT count(*) AS pairs, sum(a.n) AS total FROM t a JOIN t b ON a.k = b.n';
  const JOINED = { status: 0, stdout: `pairs,total\n9000,${50_005_000 - 5_005_000}\n` };
  const LOGIN = {
    SHOAL_PASSWORD: SECRETS.SHOAL_ADMIN_PASSWORD,
    PGPASSWORD: SECRETS.SHOAL_ADMIN_PASSWORD,
  };

  async function projectOf(variables = {}, files?: string[]) {
    const project = new Project(await resolveCompose({ ...SECRETS, ...variables }, files), image);
    onTestFinished(() => project.down());
    return project;
  }

  function sql(client: Container, text: string, flags: string[] = []) {
    return client.exec(
      ['shoal', 'sql', '--connect', 'leader:50051', '--format=csv', ...flags, '-c', text],
      LOGIN,
    );
  }

  /** A third node joins. Once the first two have drained, it alone can have answered. */
  async function scale(project: Project, first, query: () => Promise<unknown>) {
    const third = project.start('compute');
    await third.untilHealthy();
    expect(await query()).toMatchObject(JOINED);
    for (const { child } of first) child.kill('SIGTERM');
    for (const { ended, container } of first) {
      const stdout = `ready exchange=${container.options.host.address}:50051\n`;
      expect(await ended).toEqual({ status: 0, stdout, stderr: '' });
    }
    expect(await query()).toMatchObject(JOINED);
    return third;
  }

  test('works on the shared volume, scales, and outlives its leader', SLOW, async () => {
    const project = await projectOf();
    const {
      leader: [leader],
      redis: [redis],
      compute,
    } = await project.up();
    expect(compute).toHaveLength(2);
    for (const { child } of [leader, redis, ...compute]) {
      expect(readFileSync(`/proc/${child.pid}/status`, 'utf8')).toMatch(/^Uid:(\t[1-9]\d*){4}$/m);
    }
    const client = project.addHost('client');
    expect(await sql(client, LOAD)).toMatchObject({ status: 0 });
    const node = await scale(project, compute, () => sql(client, JOIN));

    expect((await redis.container.exec(['redis-cli', '--scan'])).stdout).toMatch(/^shoal:code:/);
    const stranger = await client.exec(['redis-cli', '-e', '-h', 'redis', 'ping']);
    expect(stranger.stdout + stranger.stderr).toMatch('NOAUTH');

    const fetched = `for (const path of ['readyz', '', 'console.js', 'metrics'])
      console.log((await fetch('http://leader:8439/' + path)).status)`;
    const web = await client.exec(['node', '--input-type=module', '-e', fetched]);
    expect(web.stdout).toBe('200\n200\n200\n401\n');

    const psql = client.start(
      ['psql', '-XAt', 'host=leader port=5439 user=admin dbname=dev'],
      LOGIN,
    );
    psql.child.stdin.write('BEGIN; INSERT INTO t VALUES (0, 0);\n');
    await until('the row is written', () => psql.output.stdout.includes('INSERT 0 1'));
    leader.child.kill('SIGTERM');
    expect(await leader.check()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching('takes no queries'),
    });
    psql.child.stdin.end('COMMIT;\n');
    expect(await psql.ended).toMatchObject({ stdout: 'BEGIN\nINSERT 0 1\nCOMMIT\n', stderr: '' });
    expect(await leader.ended).toMatchObject({ status: 0 });
    await until('the node misses its leader', () => node.output.stderr.includes('dialling again'));
    expect((await node.check()).stderr).toMatch('takes no queries');
    expect((await leader.check()).stderr).toMatch('does not answer');

    project.start('leader', leader.container);
    await node.untilHealthy();
    expect((await sql(client, 'SELECT count(*) AS n FROM t')).stdout).toBe('n\n10001\n');
  });

  test('works on S3, with TLS, and scales', SLOW, async () => {
    const tlsDir = tempDir();
    const made = makeCertificates(tempDir(), 'DNS:leader');
    chmodSync(tlsDir, 0o755);
    for (const name of ['cert', 'key', 'ca']) {
      copyFileSync(made[name], join(tlsDir, `${name}.pem`));
      chmodSync(join(tlsDir, `${name}.pem`), 0o644);
    }
    const variables = {
      SHOAL_TLS_DIR: tlsDir,
      SHOAL_DATA: 's3://lake/warehouse',
      AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
      AWS_ENDPOINT_URL_S3: 'http://store:9000',
    };
    const project = await projectOf(variables, ['docker-compose.yml', 'docker-compose.tls.yml']);
    const store = project.addHost('store', [{ source: condaPrefix('minio'), target: '/minio' }]);
    await store.exec(['mkdir', '-p', 'objects/lake']);
    const minio = store.start(['/minio/bin/minio', 'server', 'objects'], {
      HOME: '/tmp',
      MINIO_ROOT_USER: KEYS.accessKeyId,
      MINIO_ROOT_PASSWORD: KEYS.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    });
    await until('MinIO listens', () =>
      (minio.output.stdout + minio.output.stderr).includes('API:'),
    );

    const {
      leader: [leader],
      compute,
    } = await project.up();
    const client = project.addHost('client', [{ source: tlsDir, target: '/tls' }]);
    const trust = ['--tls-ca', '/tls/ca.pem'];
    expect(await sql(client, LOAD, trust)).toMatchObject({ status: 0 });
    await scale(project, compute, () => sql(client, JOIN, trust));
    expect((await store.exec(['find', 'objects/lake/warehouse'])).stdout).toMatch(/\.parquet$/m);
    expect(await leader.container.exec(['ls', '-A', '/data'])).toMatchObject({
      status: 0,
      stdout: '',
    });
    expect((await client.exec(['shoal', 'health', '--host', 'leader'])).status).toBe(1);
  });
});
