// Nodes may share a --spill-dir, with each other and with other programs. Each has a folder in it,
// whose name says which process made it.

import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { access, constants, mkdir, readdir, rm, statfs } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { SpillSpace } from './spill-space.ts';

const NODE_FOLDER = /^shoal-spill-(?<host>[0-9a-f]{8})-(?<pid>\d+)-(?<birth>\d+)-[0-9a-f]{16}$/;
/** Its place in /proc/PID/stat, among the fields after the state. */
const START_TIME = 18;
/** Of the disk's free space at the start, unless a quota is given. */
const DEFAULT_QUOTA_SHARE = 0.8;

export interface SpillOptions {
  readonly spillDir?: string;
  readonly spillLimitBytes?: number;
}

const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);

/** Also removes what nodes of this machine left behind when they crashed. */
export async function openSpillSpace(options: SpillOptions): Promise<SpillSpace> {
  const parent = options.spillDir ?? tmpdir();
  const birth = birthOf(process.pid);
  let freeBytes = Infinity;
  try {
    await mkdir(parent, { recursive: true, mode: 0o700 });
    await access(parent, constants.W_OK);
    // Where this process cannot be seen to live, no other can.
    if (birth !== undefined) await removeAbandoned(parent);
    const { bavail, bsize } = await statfs(parent);
    freeBytes = bavail * bsize;
  } catch (error) {
    // A node that was given no folder may never need one.
    if (options.spillDir !== undefined) {
      const reason = (error as Error).message;
      throw new ShoalError('ioError', `cannot use --spill-dir ${parent}: ${reason}`);
    }
  }
  const maker = `${HOST}-${process.pid}-${birth ?? 0}`;
  const name = `shoal-spill-${maker}-${randomBytes(8).toString('hex')}`;
  const quotaBytes = options.spillLimitBytes ?? freeBytes * DEFAULT_QUOTA_SHARE;
  return SpillSpace.create(join(parent, name), quotaBytes);
}

async function removeAbandoned(parent: string): Promise<void> {
  const abandoned = (await readdir(parent)).filter((name) => {
    const maker = NODE_FOLDER.exec(name)?.groups;
    return maker?.host === HOST && birthOf(Number(maker.pid)) !== maker.birth;
  });
  // Another user's folder cannot be removed, and another node may be at the same work.
  await Promise.allSettled(abandoned.map((name) => rm(join(parent, name), { recursive: true })));
}

/**
 * When a process started, or undefined if it has ended. A restarted container hands out the same
 * numbers again, so a number alone does not tell. Only Linux says when; elsewhere it is '0'.
 */
function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && '0';
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[START_TIME];
  } catch {
    return undefined;
  }
}
