import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from './free-port.ts';

/** A real PostgreSQL that lets `admin` into `dev`, as Shoal does. It ends when its input does. */
export async function startPostgres() {
  const port = await freePort();
  const flags = ['-t', '-v', '15', '-c', '--locale=C.UTF-8', '-i', '--auth=trust --no-sync'];
  const setUp = "psql -qX -c 'CREATE ROLE admin SUPERUSER LOGIN' -c 'CREATE DATABASE dev'";
  const command = ['sh', '-c', `${setUp} && echo is ready && cat`];
  const child = spawn('pg_virtualenv', [...flags, '-o', 'timezone=UTC', ...command], {
    // Under root the server runs as another user, who cannot enter the tests' own folder.
    env: { ...process.env, TMPDIR: '/tmp', PGPORT: `${port}` },
  });
  const exited = once(child, 'close');
  let output = '';
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        if (output.includes('is ready')) resolve();
      });
    }
    exited.then(() => reject(new Error(`PostgreSQL ended early:\n${output}`)), reject);
  });
  return {
    pgPort: port,
    async stop() {
      child.stdin.end();
      await exited;
    },
  };
}
