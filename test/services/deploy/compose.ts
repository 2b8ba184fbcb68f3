import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { tempDir } from '../../harness/temp.ts';
import { Container, type Mount } from './container.ts';
import { emptyImage, type Image } from './image.ts';
import { Network } from './network.ts';
import { condaPrefix, run } from './programs.ts';

/** What `docker compose config` makes of the files, given these variables and no others. */
export async function resolveCompose(env: Record<string, string>, files = ['docker-compose.yml']) {
  const { stdout } = await run(
    join(condaPrefix('compose'), 'bin/docker-compose'),
    [
      ...files.flatMap((file) => ['-f', file]),
      '--env-file',
      '/dev/null',
      'config',
      '--format=json',
    ],
    { env: { HOME: tempDir(), ...env } },
  );
  // It prints a compose file, in which a dollar is doubled.
  return JSON.parse(stdout.split('$$').join('$'));
}

function idsOf(user: string): string {
  if (user.includes(':')) return user;
  return ['-u', '-g'].map((flag) => String(execFileSync('id', [flag, user])).trim()).join(':');
}

export type Replica = ReturnType<Project['start']>;

/** Does a Docker engine's part for a resolved compose file. Debian's Redis stands for its image. */
export class Project {
  private readonly network = new Network();
  private readonly containers: Container[] = [];
  private readonly volumes = new Map<string, string>();

  constructor(
    private readonly config,
    private readonly image: Image,
  ) {}

  /** Starts one more container of a service, or the process of one that has stopped. */
  start(name: string, container = this.create(name)) {
    const service = this.config.services[name];
    const { entrypoint, cmd, healthcheck } = this.imageOf(service);
    const main = container.start([...entrypoint, ...(service.command ?? cmd)]);
    const check = () => container.exec(service.healthcheck?.test.slice(1) ?? healthcheck);
    async function untilHealthy() {
      // A check is a process of its own, so none is spent on one that has not yet said that it is ready.
      const hasSpoken = () => main.child.exitCode !== null || main.output.stdout !== '';
      await vi.waitUntil(hasSpoken, { timeout: 60_000 });
      const isOver = async () => main.child.exitCode !== null || (await check()).status === 0;
      await vi.waitUntil(isOver, { timeout: 60_000, interval: 300 });
      if (main.child.exitCode !== null) throw new Error(`${name} ended: ${main.output.stderr}`);
    }
    return { ...main, container, check, untilHealthy };
  }

  /** Starts each service, at its scale, once those that it depends on are healthy. */
  async up(): Promise<Record<string, Replica[]>> {
    const started: Record<string, Replica[]> = {};
    const bringUp = async (name: string) => {
      if (started[name]) return;
      const { depends_on = {}, scale = 1 } = this.config.services[name];
      for (const needed of Object.keys(depends_on)) await bringUp(needed);
      started[name] = Array.from({ length: scale }, () => this.start(name));
      await Promise.all(started[name].map((replica) => replica.untilHealthy()));
    };
    for (const name of Object.keys(this.config.services)) await bringUp(name);
    return started;
  }

  /** Another host on the project's network, with the image's files and none of its variables. */
  addHost(name: string, mounts: readonly Mount[] = []): Container {
    const { env, user } = this.image;
    return this.add(name, { user, workdir: '/tmp', env: { PATH: env.PATH }, mounts });
  }

  async down(): Promise<void> {
    await Promise.all(this.containers.map((container) => container.remove()));
    this.network.remove();
  }

  private imageOf(service): Image {
    return service.build ? this.image : emptyImage();
  }

  private create(name: string): Container {
    const service = this.config.services[name];
    const image = this.imageOf(service);
    const given = Object.entries(service.environment).filter(([, value]) => value !== null);
    return this.add(service.scale ? undefined : name, {
      user: idsOf(service.user ?? image.user),
      workdir: image.workdir,
      env: { ...image.env, ...Object.fromEntries(given) },
      mounts: (service.volumes ?? []).map(({ type, source, target, read_only }) => ({
        source: type === 'volume' ? this.volume(source, join(image.root, target)) : source,
        target,
        isWritable: !read_only,
      })),
    });
  }

  private add(name: string | undefined, options): Container {
    const mounts = [
      { source: condaPrefix('node24'), target: '/usr/local' },
      { source: this.network.hostsFile, target: '/etc/hosts' },
      { source: join(this.image.root, 'opt'), target: '/opt' },
      ...options.mounts,
    ];
    const container = new Container({ ...options, host: this.network.addHost(name), mounts });
    this.containers.push(container);
    return container;
  }

  /** A new volume takes the owner and mode of the image's folder. */
  private volume(name: string, folder: string): string {
    if (!this.volumes.has(name)) {
      const { uid, gid, mode } = statSync(folder);
      const path = tempDir();
      chownSync(path, uid, gid);
      chmodSync(path, mode);
      this.volumes.set(name, path);
    }
    return this.volumes.get(name);
  }
}
