// What a run costs besides time. Each meter is read before and after the run, off its clock, and needs Linux.

import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { residentMemory } from '../../harness/memory.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import { tempDir } from '../../harness/temp.ts';
import { sum } from '../report.ts';
import type { Engine, Figures } from './race.ts';

/** Adds to each run's figures how much each of the meter's grew. */
function metered(engine: Engine, read: () => Figures | Promise<Figures>): Engine {
  return {
    ...engine,
    async run(sql) {
      const before = await read();
      const run = await engine.run(sql);
      const growth = Object.entries(await read()).map(([name, now]) => [name, now - before[name]]);
      return { ...run, figures: { ...run.figures, ...Object.fromEntries(growth) } };
    },
  };
}

/** The scheduler counts nanoseconds, where `stat` has only hundredths of a second. */
export function cpuMsOf(pid: number): number {
  const nanoseconds = (thread: string) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return sum(readdirSync(`/proc/${pid}/task`).map(nanoseconds)) / 1e6;
}

export function withCpu(engine: Engine): Engine {
  const processes = [...residentMemory(engine.pid).keys()];
  return metered(engine, () => ({
    cpuMs: sum(processes.map(cpuMsOf)),
    leaderCpuMs: cpuMsOf(engine.pid),
  }));
}

/** A cluster that starts with `env` can be read by `withTraffic`. */
export function trafficMeter() {
  const sockets = tempDir();
  const preload = JSON.stringify(resolve('test/bench/speed/traffic.cjs'));
  const countsOf = (pid: number) => json(connect(join(sockets, `${pid}`))) as Promise<Figures>;
  return {
    env: { NODE_OPTIONS: `--require ${preload}`, BENCH_TRAFFIC: sockets },
    withTraffic(engine: Engine): Engine {
      const processes = [engine.pid, ...nodesOf(engine.pid)];
      return metered(engine, async () => {
        const [leader, ...nodes] = await Promise.all(processes.map(countsOf));
        return {
          // A node serves nothing but rows, to its peers and to the leader.
          exchangedBytes: sum(nodes.map(({ servedBytes }) => servedBytes)),
          messages: sum([leader, ...nodes].map(({ received }) => received)),
          leaderMessages: leader.sent + leader.received,
          leaderBytes: leader.sentBytes + leader.receivedBytes,
        };
      });
    },
  };
}
