import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { leaderSecret, nodeSecret } from '../../../leader/cluster/secret.ts';
import { tempDir } from '../../harness/temp.ts';

beforeEach(() => {
  vi.stubEnv('SHOAL_CLUSTER_SECRET', '');
});

afterEach(() => vi.unstubAllEnvs());

test('leaders that race agree on one secret, which only its owner can read', async () => {
  const dataDir = join(tempDir(), 'new');
  const secrets = await Promise.all(Array.from({ length: 16 }, () => leaderSecret(dataDir)));
  expect(secrets[0]).toMatch(/^[0-9a-f]{64}$/);
  expect(new Set(secrets)).toEqual(new Set([await nodeSecret(dataDir)]));
  expect(readdirSync(dataDir)).toEqual(['cluster-secret']);
  expect(statSync(join(dataDir, 'cluster-secret')).mode & 0o777).toBe(0o600);
});

test("the environment's secret comes first, and is not written down", async () => {
  vi.stubEnv('SHOAL_CLUSTER_SECRET', 'given');
  const dataDir = tempDir();
  expect([await leaderSecret(dataDir), await nodeSecret(dataDir)]).toEqual(['given', 'given']);
  expect(readdirSync(dataDir)).toEqual([]);
});

test('a file saved by an editor gives the same secret; an empty one is an error', async () => {
  const dataDir = tempDir();
  writeFileSync(join(dataDir, 'cluster-secret'), '\uFEFFtyped\r\n');
  expect(await nodeSecret(dataDir)).toBe('typed');
  writeFileSync(join(dataDir, 'cluster-secret'), '\n');
  await expect(leaderSecret(dataDir)).rejects.toThrow('is empty');
});

test('a node generates no secret', async () => {
  await expect(nodeSecret(tempDir())).rejects.toThrow('there is no cluster secret in');
});

test('a data folder that is a file is named', async () => {
  const file = join(tempDir(), 'file');
  writeFileSync(file, '');
  await expect(leaderSecret(file)).rejects.toThrow(`cannot write the cluster secret "${file}`);
});
