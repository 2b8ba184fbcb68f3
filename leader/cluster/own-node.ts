import { setTimeout as sleep } from 'node:timers/promises';
import { backOffMs } from '../../shared/rpc/back-off.ts';
import type { NodeSettings } from '../../shared/rpc/node-launch.ts';
import { NodeProcess } from './node-process.ts';

const MAX_RESTART_PAUSE_MS = 10_000;
/** A node that lasted this long is not in a loop of crashes. */
const STEADY_MS = 10_000;

/** One of the leader's own nodes: a process, which is replaced whenever it ends. */
export class OwnNode {
  private process: NodeProcess;
  private isStopped = false;

  constructor(
    private readonly settings: NodeSettings,
    private readonly warn: (message: string) => void,
  ) {
    this.process = new NodeProcess(settings);
  }

  /** A node that cannot start the first time is an error, and is not tried again. */
  async join(leader: string): Promise<void> {
    await this.process.join(leader);
    void this.keepRunning(leader);
  }

  /** The leader has dropped the node at this address. If it is this one, it rejoins or is killed. */
  async expectBack(address: string, withinMs: number): Promise<void> {
    const { process } = this;
    if (process.address !== address) return;
    const { admissions } = process;
    await sleep(withinMs, undefined, { ref: false });
    if (process.admissions === admissions) process.kill();
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.process.stop();
  }

  private async keepRunning(leader: string): Promise<void> {
    for (let failures = 0; ; failures++) {
      const startMs = performance.now();
      const { message } = await this.process.ended;
      if (performance.now() - startMs > STEADY_MS) failures = 0;
      // A signal to the whole process group may be about to stop the leader too.
      await sleep(backOffMs(failures, MAX_RESTART_PAUSE_MS), undefined, { ref: false });
      if (this.isStopped) return;
      this.warn(`${message}; starting another`);
      this.process = new NodeProcess(this.settings);
      // `ended` gives the reason.
      this.process.join(leader).catch(() => {});
    }
  }
}
