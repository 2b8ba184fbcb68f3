// The leader has a process of its own: it tunes the one that it runs in, and planning would hold up
// the host's event loop.

import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { parseByteSize } from '../../shared/memory/byte-size.ts';
import type { LaunchReport } from '../embedded/main.ts';
import type { LeaderOptions } from '../server/leader.ts';
import type { OpenOptions } from './declarations.ts';

const STOP_GRACE_MS = 10_000;

export interface LocalCluster {
  readonly address: string;
  /** The administrator's. It keeps the machine's other users off the port. */
  readonly password: string;
  stop(): Promise<void>;
}

export async function startLocalCluster(options: OpenOptions): Promise<LocalCluster> {
  const password = randomUUID();
  const launch: LeaderOptions = { ...leaderOptionsOf(options), adminPassword: password };
  const child = fork(createRequire(import.meta.url).resolve('#embedded'), {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    // What Ctrl-C means is for the host to say.
    detached: true,
  });
  const ended = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message));
    child.once('exit', (status, signal) => resolve(signal ?? `status ${status}`));
  });
  const reported = new Promise<LaunchReport>((resolve) => child.once('message', resolve));
  // Sending fails only if the process is gone, and `ended` says why.
  child.send(launch, () => {});

  async function stop(): Promise<void> {
    if (child.connected) child.disconnect();
    // The timer also keeps this process alive for the wait.
    const deadline = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    await ended;
    clearTimeout(deadline);
  }

  const report = await Promise.race([reported, ended]);
  if (typeof report === 'string') {
    throw new ShoalError('connectionFailure', `the leader did not start: ${report}`);
  }
  if ('error' in report) {
    await stop();
    throw ShoalError.fromData(report.error);
  }
  // A program that forgets to close still ends, and the leader follows it.
  child.unref();
  child.channel?.unref();
  return { address: report.address, password, stop };
}

function leaderOptionsOf(options: OpenOptions): LeaderOptions {
  if (typeof options !== 'object') throw invalid('options', 'an object, such as { data: folder }');
  const { data, nodes = 1, slices, memoryLimit, spillDir, ...others } = options;
  // A mistyped `data` would lose all that is stored.
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    const hint = 'Its options are data, nodes, slices, memoryLimit and spillDir.';
    throw new ShoalError('invalidParameterValue', `open has no option "${unknown}"`, { hint });
  }
  checkCount('nodes', nodes, 64);
  checkCount('slices', slices, 256);
  checkPath('data', data);
  checkPath('spillDir', spillDir);
  const memoryLimitBytes = parseByteSize(String(memoryLimit));
  if (memoryLimit !== undefined && memoryLimitBytes === undefined) {
    throw invalid('memoryLimit', "a size with a unit, such as '4GB'");
  }
  return { host: '127.0.0.1', port: 0, dataDir: data, nodes, slices, memoryLimitBytes, spillDir };
}

function checkCount(name: string, count: number | undefined, most: number): void {
  if (count === undefined || (Number.isInteger(count) && count >= 1 && count <= most)) return;
  throw invalid(name, `a whole number from 1 to ${most}`);
}

function checkPath(name: string, path: unknown): void {
  if (path === undefined || (typeof path === 'string' && path !== '')) return;
  throw invalid(name, 'a string that is not empty');
}

function invalid(name: string, wanted: string): ShoalError {
  return new ShoalError('invalidParameterValue', `${name} must be ${wanted}`);
}
