import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { freePort } from './free-port.ts';
import { tempDir } from './temp.ts';

const QUICK = [
  '--innodb-log-file-size=32M',
  '--innodb-flush-method=nosync',
  '--innodb-flush-log-at-trx-commit=0',
  '--innodb-doublewrite=0',
  '--debug-no-sync',
];

/** What `mariadb-install-db` would load, less the help texts and views that take most of its time. */
function firstStatements(): string {
  const script = (name: string) => readFileSync(`/usr/share/mysql/${name}.sql`, 'utf8');
  return [
    'CREATE DATABASE IF NOT EXISTS mysql; ',
    'USE mysql;',
    'SET @auth_root_socket = NULL;',
    script('mysql_system_tables'),
    script('mysql_system_tables_data'),
    "DELETE FROM global_priv WHERE user = '';",
    "UPDATE global_priv SET user = 'admin' WHERE user = 'root';",
    'CREATE DATABASE dev CHARACTER SET utf8mb4;\n',
  ].join('\n');
}

/** A real MariaDB that lets `admin`, with no password, into `dev`. `flags` go to `mariadbd`. */
export async function startMariadb(flags: readonly string[] = []) {
  const [port, folder] = [await freePort(), tempDir()];
  const common = [
    '--no-defaults',
    `--datadir=${folder}`,
    `--user=${userInfo().username}`,
    ...QUICK,
  ];
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  let output = '';

  const setUp = spawn('mariadbd', [...common, '--bootstrap'], { env });
  setUp.stderr.on('data', (chunk) => {
    output += chunk;
  });
  setUp.stdin.end(firstStatements());
  const [status] = await once(setUp, 'close');
  if (status !== 0) throw new Error(`MariaDB could not make its tables:\n${output}`);

  const place = ['--bind-address=127.0.0.1', `--port=${port}`, '--socket=socket'];
  const child = spawn('mariadbd', [...common, ...place, '--skip-name-resolve', ...flags], { env });
  const exited = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  await new Promise<void>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      output += chunk;
      if (output.includes('ready for connections')) resolve();
    });
    exited.then(() => reject(new Error(`MariaDB ended early:\n${output}`)), reject);
  });
  return {
    port,
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
