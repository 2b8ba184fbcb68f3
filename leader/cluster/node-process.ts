import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { logOptions } from '../../shared/log/log.ts';
import type { NodeSettings, NodeStatus } from '../../shared/rpc/node-launch.ts';

const STOP_GRACE_MS = 1000;
/** V8's usual four compiler threads would take a small node's cores from the query that they serve. */
const SLICES_PER_V8_THREAD = 2;

/** A compute node as a child of this process. It exits by itself if this process dies. */
export class NodeProcess {
  /** Resolves, with the cause, once the process is gone. */
  readonly ended: Promise<ShoalError>;
  /** Known once it has joined. */
  address?: string;
  /** How often a leader has admitted it. */
  admissions = 0;
  private readonly joined: Promise<string>;
  private readonly child: ChildProcess;

  constructor(settings: NodeSettings, onStatus?: (status: NodeStatus) => void) {
    const child = fork(createRequire(import.meta.url).resolve('#node'), {
      execArgv: [`--v8-pool-size=${Math.ceil(settings.slices / SLICES_PER_V8_THREAD)}`],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.child = child;
    let failure: ShoalError | undefined;
    this.joined = new Promise((resolve) => {
      child.on('message', (status: NodeStatus) => {
        if (status.kind === 'failed') failure = ShoalError.fromData(status.error);
        if (status.kind === 'joined') {
          this.address = status.address;
          this.admissions++;
          resolve(status.address);
        }
        onStatus?.(status);
      });
    });
    this.ended = new Promise((resolve) => {
      const end = (how: string) =>
        resolve(failure ?? new ShoalError('connectionFailure', `the compute node ${how}`));
      child.on('error', (error) => end(`could not start: ${error.message}`));
      child.on('close', (status, signal) =>
        end(signal ? `was killed by ${signal}` : `exited with status ${status}`),
      );
    });
    this.send({ ...settings, log: logOptions() });
  }

  /** Gives the node's exchange address once the leader has admitted it. */
  async join(leaderAddress: string): Promise<string> {
    this.send(leaderAddress);
    const outcome = await Promise.race([this.joined, this.ended]);
    if (outcome instanceof ShoalError) throw outcome;
    return outcome;
  }

  /** It ends when its queries have, or their time is up. Call it after `join`. */
  drain(): void {
    this.send('drain');
  }

  /** At once, but not so that it cannot clear up. */
  async stop(): Promise<void> {
    this.child.kill('SIGHUP');
    const deadline = setTimeout(() => this.kill(), STOP_GRACE_MS);
    await this.ended;
    clearTimeout(deadline);
  }

  kill(): void {
    this.child.kill('SIGKILL');
  }

  private send(message: NodeSettings | string): void {
    // Sending fails only if the process is gone, and `ended` says why.
    this.child.send(message, () => {});
  }
}
