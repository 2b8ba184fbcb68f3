import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import { freePort } from './free-port.ts';
import { tempDir } from './temp.ts';

const PROGRAM = process.env.SHOAL_MINIO ?? resolve('.cache/conda/minio/bin/minio');

export const KEYS = { accessKeyId: 'shoal-test-key', secretAccessKey: 'shoal/test+secret' };

export type Minio = Awaited<ReturnType<typeof startMinio>>;

/** The statement that lets Shoal reach a MinIO, or a proxy of one, on this port. */
export function createSecret(port: number): string {
  return `CREATE OR REPLACE SECRET minio (TYPE s3, KEY_ID '${KEYS.accessKeyId}',
    SECRET '${KEYS.secretAccessKey}', ENDPOINT '127.0.0.1:${port}', USE_SSL false)`;
}

/** The variables that let a leader keep its --data in a MinIO, or behind a proxy of one. */
export function s3Environment(port: number) {
  return {
    AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
    AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${port}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    XDG_CONFIG_HOME: tempDir(),
  };
}

function publicPolicy(bucket: string): string {
  const statement = {
    Effect: 'Allow',
    Principal: { AWS: ['*'] },
    Action: ['s3:GetObject', 's3:ListBucket'],
    Resource: [`arn:aws:s3:::${bucket}`, `arn:aws:s3:::${bucket}/*`],
  };
  return JSON.stringify({ Version: '2012-10-17', Statement: [statement] });
}

/** Starts a real MinIO on loopback. Its objects outlive it if `dataDir` does. */
export async function startMinio({ dataDir = tempDir(), env = {} } = {}) {
  if (!existsSync(PROGRAM)) {
    throw new Error(`${PROGRAM} is missing. Install it as .ci/run does, or set SHOAL_MINIO.`);
  }
  const port = await freePort();
  const child = spawn(PROGRAM, ['server', '--quiet', '--address', `127.0.0.1:${port}`, dataDir], {
    stdio: 'ignore',
    env: {
      HOME: tempDir(),
      MINIO_ROOT_USER: KEYS.accessKeyId,
      MINIO_ROOT_PASSWORD: KEYS.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
      ...env,
    },
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);

  const client = new AwsClient({ ...KEYS, service: 's3', region: env.MINIO_REGION ?? 'us-east-1' });
  const urlOf = (path: string) =>
    `http://127.0.0.1:${port}/${path.split('/').map(encodeURIComponent).join('/')}`;
  async function send(method: string, url: string, body?: string | Uint8Array) {
    const response = await client.fetch(url, { method, body });
    const text = await response.text();
    if (!response.ok && !text.includes('BucketAlreadyOwnedByYou')) throw new Error(text);
  }

  while (!(await client.fetch(urlOf('')).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`MinIO ended with status ${child.exitCode}`);
    await sleep(50);
  }
  return {
    port,
    async createBucket(bucket: string, { open = false } = {}) {
      await send('PUT', urlOf(bucket));
      if (open) await send('PUT', `${urlOf(bucket)}?policy`, publicPolicy(bucket));
    },
    /** `path` is the bucket, a slash and the key. */
    put: (path: string, body: string | Uint8Array) => send('PUT', urlOf(path), body),
    remove: (path: string) => send('DELETE', urlOf(path)),
    has: async (path: string) => (await client.fetch(urlOf(path), { method: 'HEAD' })).ok,
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
    },
  };
}

/** Makes a bucket of a folder's files. Those that an earlier run has put there are left as they are. */
export async function uploadFolder(minio: Minio, bucket: string, folder: string): Promise<void> {
  await minio.createBucket(bucket);
  for (const name of readdirSync(folder)) {
    const path = `${bucket}/${name}`;
    if (!(await minio.has(path))) await minio.put(path, readFileSync(join(folder, name)));
  }
}
