import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { KEYS } from './minio.ts';
import { pyicebergPython } from './pyiceberg.ts';
import { tempDir } from './temp.ts';

export const TOKEN = "TOKEN 'lasting-token'";
export const CLIENT = "CLIENT_ID 'shoal', CLIENT_SECRET 'sesame&+ open'";

export type RestCatalog = Awaited<ReturnType<typeof startRestCatalog>>;

/** Starts `rest-catalog.py` on loopback. It vends the keys of the MinIO on this port, if any. */
export async function startRestCatalog(minioPort?: number) {
  const s3 = minioPort && {
    's3.endpoint': `http://127.0.0.1:${minioPort}`,
    's3.region': 'us-east-1',
    's3.access-key-id': KEYS.accessKeyId,
    's3.secret-access-key': KEYS.secretAccessKey,
  };
  const args = ['test/harness/rest-catalog.py', tempDir(), JSON.stringify(s3 ?? {})];
  const env = { ...process.env, AWS_EC2_METADATA_DISABLED: 'true', no_proxy: '127.0.0.1' };
  const child = spawn(pyicebergPython(), args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const endpoint = `http://127.0.0.1:${await next()}`;
  return {
    endpoint,
    attach: (name: string, options = TOKEN) =>
      `ATTACH 'main & more' AS ${name} (TYPE iceberg, ENDPOINT '${endpoint}', ${options})`,
    /** Runs a script, which may be indented as a whole, in the server. Gives its `result`. */
    async python(script: string) {
      const indented = /^\n +/.test(script) ? `if True:${script}` : script;
      child.stdin.write(`${JSON.stringify(indented)}\n`);
      const { result, error } = await next();
      if (error) throw new Error(error);
      return result;
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}
