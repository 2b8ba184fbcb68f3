import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../harness/temp.ts';
import type { Host } from './network.ts';

export interface Mount {
  readonly source: string;
  readonly target: string;
  readonly isWritable?: boolean;
}

export interface ContainerOptions {
  readonly host: Host;
  /** As `UID:GID`. */
  readonly user: string;
  readonly workdir: string;
  readonly env: Record<string, string>;
  readonly mounts: readonly Mount[];
}

// The mounts are in a namespace that ends with the process, and each `exec` keeps the process's id.
const ENTER = `
  root=$1 && shift
  while [ "$1" != -- ]; do mount --bind -o "$1" "$2" "$root$3"; shift 3; done
  shift && exec chroot "$root" "$@"`;

const SYSTEM: readonly Mount[] = [
  { source: '/usr', target: '/usr' },
  { source: '/etc', target: '/etc' },
  { source: '/dev', target: '/dev' },
  { source: '/proc', target: '/proc' },
];

/** A host with a root folder of its own, in which it sees this machine's /usr and /etc, and its mounts. */
export class Container {
  private readonly root = tempDir();
  private readonly mounts: readonly Mount[];
  private readonly children = new Map<ChildProcess, Promise<unknown>>();

  constructor(readonly options: ContainerOptions) {
    const { root } = this;
    this.mounts = [...SYSTEM, ...options.mounts];
    chmodSync(root, 0o755);
    mkdirSync(join(root, 'tmp'));
    chmodSync(join(root, 'tmp'), 0o1777);
    for (const { target } of this.mounts) mkdirSync(join(root, target), { recursive: true });
    for (const link of ['/bin', '/lib']) symlinkSync(readlinkSync(link), join(root, link));
    symlinkSync('usr/lib64', join(root, 'lib64'));
  }

  /** Starts a process with the container's variables and user, and no capability. */
  start(command: readonly string[], moreEnv: Record<string, string> = {}) {
    const { host, user, workdir, env } = this.options;
    const [uid, gid] = user.split(':');
    const mounts = this.mounts.flatMap((m) => [m.isWritable ? 'rw' : 'ro', m.source, m.target]);
    const variables = Object.entries({ ...env, ...moreEnv }).map((pair) => pair.join('='));
    const child = spawn('ip', [
      ...['netns', 'exec', host.namespace, 'unshare', '--mount'],
      ...['sh', '-ec', ENTER, 'enter', this.root, ...mounts, '--'],
      ...['setpriv', '--reuid', uid, '--regid', gid, '--clear-groups', '--no-new-privs'],
      ...['--bounding-set=-all', '--pdeathsig=KILL'],
      ...['env', '-i', '-C', workdir, ...variables, ...command],
    ]);
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].on('data', (chunk) => {
        output[stream] += chunk;
      });
    }
    const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
    this.children.set(child, ended);
    return { child, output, ended };
  }

  exec(command: readonly string[], moreEnv?: Record<string, string>) {
    return this.start(command, moreEnv).ended;
  }

  async remove(): Promise<void> {
    for (const child of this.children.keys()) child.kill('SIGKILL');
    await Promise.all(this.children.values());
  }
}
