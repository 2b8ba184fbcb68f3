import dns from 'node:dns';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import { shoal } from '../../harness/cli.ts';
import { startCluster } from '../../harness/cluster.ts';
import { KEYS, startMinio } from '../../harness/minio.ts';
import { startProxy, startServer } from '../../harness/proxy.ts';
import { tempDir } from '../../harness/temp.ts';
import { CACHES_OFF, fileOf, SUMMARY, summary, wideFile } from './lake.ts';

const REGION = 'eu-north-1';
const minio = await startMinio({ env: { MINIO_REGION: REGION, MINIO_DOMAIN: 'localhost' } });
const proxy = await startProxy(minio.port);
afterAll(() => Promise.all([proxy.stop(), minio.stop()]));
beforeEach(() => proxy.reset());

const tiny = await fileOf('SELECT 42 AS x');
await minio.createBucket('lake');
await minio.put('lake/tiny.parquet', tiny);
await minio.put('lake/wide.parquet', await wideFile());

/** Real temporary keys, from MinIO's own token service. */
async function temporaryKeys() {
  const client = new AwsClient({ ...KEYS, service: 'sts', region: REGION });
  const response = await client.fetch(`http://127.0.0.1:${minio.port}/`, {
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: 'Action=AssumeRole&Version=2011-06-15',
  });
  const xml = await response.text();
  const field = (name) => xml.match(`<${name}>(.*?)<`)[1];
  return {
    AccessKeyId: field('AccessKeyId'),
    SecretAccessKey: field('SecretAccessKey'),
    Token: field('SessionToken'),
  };
}

/** Plays a container's credential endpoint. */
async function startIssuer(lifetimeMs) {
  const issued = new Map();
  const server = await startServer(async (_, reply) => {
    const keys = await temporaryKeys();
    const expiresAt = Date.now() + lifetimeMs;
    issued.set(keys.Token, expiresAt);
    reply.end(JSON.stringify({ ...keys, Expiration: new Date(expiresAt).toISOString() }));
  });
  onTestFinished(server.stop);
  return { url: server.url, issued };
}

async function readTiny(env, first = '') {
  const input = `${first}; SELECT x FROM 's3://lake/tiny.parquet'`;
  const { stdout, stderr } = await shoal(['sql'], {
    input,
    env: { AWS_ENDPOINT_URL_S3: proxy.url, ...env },
  });
  return stdout + stderr;
}

test('the AWS variables give temporary keys, and a wrong region is put right', async () => {
  const keys = await temporaryKeys();
  const env = {
    AWS_ACCESS_KEY_ID: keys.AccessKeyId,
    AWS_SECRET_ACCESS_KEY: keys.SecretAccessKey,
    AWS_SESSION_TOKEN: keys.Token,
    AWS_REGION: 'us-west-2',
  };
  expect(await readTiny(env)).toMatch(/\b42\b/);
  const regions = proxy.passages.map(({ headers }) => headers.authorization.split('/')[2]);
  expect(regions).toEqual(['us-west-2', REGION]);
});

test('AWS_PROFILE names keys in a file', async () => {
  const file = join(tempDir(), 'credentials');
  writeFileSync(
    file,
    `[work]\naws_access_key_id=${KEYS.accessKeyId}\naws_secret_access_key=${KEYS.secretAccessKey}\n`,
  );
  expect(await readTiny({ AWS_SHARED_CREDENTIALS_FILE: file, AWS_PROFILE: 'work' })).toMatch(
    /\b42\b/,
  );
});

test('a chain that finds nothing says so', async () => {
  const output = await readTiny({}, 'CREATE SECRET (TYPE s3, PROVIDER credential_chain)');
  expect(output).toContain('found no AWS credentials');
  expect(proxy.requests()).toBe(0);
});

const EXPIRED = { status: 400, body: '<Error><Code>ExpiredToken</Code></Error>' };
const tokenOf = ({ headers }) => headers['x-amz-security-token'];

async function startSlowCluster(issuer) {
  const env = { AWS_CONTAINER_CREDENTIALS_FULL_URI: issuer.url };
  const cluster = await startCluster({ nodes: 1, slices: 1, env });
  onTestFinished(cluster.stop);
  const secret = `CREATE SECRET s3 (TYPE s3, PROVIDER credential_chain, REGION '${REGION}', ENDPOINT '${proxy.url}')`;
  for (const sql of [secret, ...CACHES_OFF, 'SET read_ahead_depth = 0']) await cluster.rows(sql);
  return cluster;
}

test('a node renews keys before they expire in mid-query', async () => {
  const issuer = await startIssuer(2400);
  const { rows } = await startSlowCluster(issuer);
  proxy.delayMs = 15;
  proxy.fault = (passage) =>
    Date.now() > issuer.issued.get(tokenOf(passage)) ? EXPIRED : undefined;
  expect(await rows(summary("'s3://lake/wide.parquet'"))).toEqual(SUMMARY);
  proxy.delayMs = 0;
  expect(new Set(proxy.passages.slice(2).map(tokenOf)).size).toBeGreaterThan(1);
  expect(issuer.issued.size).toBeLessThan(proxy.requests() / 10);
});

test('a node replaces keys that the store calls expired before their time', async () => {
  const issuer = await startIssuer(3_600_000);
  const { rows } = await startSlowCluster(issuer);
  proxy.fault = (passage) =>
    proxy.requests() > 50 && tokenOf(passage) === tokenOf(proxy.passages[49]) ? EXPIRED : undefined;
  expect(await rows(summary("'s3://lake/wide.parquet'"))).toEqual(SUMMARY);
  // Once for the leader, and twice for the node.
  expect(issuer.issued.size).toBe(3);
});

test('a bucket can be addressed as a host', async () => {
  const lookup = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_host, _options, found) =>
      found(null, [{ address: '127.0.0.1', family: 4 }]),
    );
  onTestFinished(() => lookup.mockRestore());
  const endpoint = `http://localhost:${proxy.port}`;
  const secrets = [{ scopes: [''], keys: KEYS, region: REGION, endpoint, urlStyle: 'vhost' }];
  const storage = storageFor('s3://lake/', {
    secrets,
    signal: new AbortController().signal,
    counters: {},
  });
  const [file] = await storage.list('s3://lake/t*');
  const into = Buffer.alloc(file.size);
  await storage.read(file, [{ offset: 0, into }]);
  expect(into).toEqual(tiny);
  expect(proxy.passages[1]).toMatchObject({
    url: '/tiny.parquet',
    headers: { host: `lake.localhost:${proxy.port}` },
  });
});
