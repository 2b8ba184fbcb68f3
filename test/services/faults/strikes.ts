// The faults. Each is done at once, and gives the way to undo it.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { until } from '../../harness/processes.ts';
import type { Fault } from '../../harness/proxy.ts';
import type { Random } from '../../sql/fuzz/random.ts';
import { HEARTBEAT_TIMEOUT_MS, type Moment, type Rig, type RigNode } from './rig.ts';

export interface Scene {
  readonly rig: Rig;
  readonly moment: Moment;
  readonly node: RigNode;
  /** Whether the node's rows are on its control stream, and so may need no other connection. */
  readonly isOnControl?: boolean;
  readonly random: Random;
}

export interface Blow {
  readonly name: string;
  /** Whether the run that it met cannot succeed. */
  readonly isFatal?: boolean;
  readonly killsLeader?: boolean;
  /** Called once the statement has ended. */
  heal(): Promise<void>;
}

/** By now the nodes have done their part, so the process to strike is the leader. */
const isLeaders = (moment: Moment) => moment === 'metadata' || moment === 'log';
/** Later, the node may be one that has nothing more to do. */
const needsNode = (moment: Moment) => ['scan', 'exchange', 'merge'].includes(moment);

function rejoining(node: RigNode): () => Promise<void> {
  const { admissions } = node;
  return () => until('the node has rejoined', () => node.admissions > admissions);
}

function dropping(rig: Rig, node: RigNode): () => Promise<void> {
  const losses = rig.counter(`shoal: compute node ${node.address} was lost`);
  return () => until('the node is dropped', losses);
}

function kill({ rig, moment, node }: Scene): Blow {
  if (isLeaders(moment)) {
    const rejoins = rig.nodes.map(rejoining);
    process.kill(rig.leader.pid, 'SIGKILL');
    const heal = async () => {
      await rig.leader.stop();
      await rig.startLeader();
      for (const rejoined of rejoins) await rejoined();
    };
    return { name: 'the leader killed', killsLeader: true, heal };
  }
  process.kill(node.pid, 'SIGKILL');
  const heal = () => node.stop().then(() => node.start());
  return { name: 'a node killed', isFatal: needsNode(moment), heal };
}

function freeze({ rig, moment, node, random }: Scene): Blow {
  if (isLeaders(moment)) {
    process.kill(rig.leader.pid, 'SIGSTOP');
    const thawed = sleep(1.5 * HEARTBEAT_TIMEOUT_MS).then(() => {
      process.kill(rig.leader.pid, 'SIGCONT');
    });
    return { name: 'the leader frozen', heal: () => thawed };
  }
  const rejoined = rejoining(node);
  const dropped = dropping(rig, node)();
  const thaw = () => dropped.then(() => process.kill(node.pid, 'SIGCONT'));
  process.kill(node.pid, 'SIGSTOP');
  const early = random.chance(0.5) ? thaw() : undefined;
  return {
    name: `a node frozen, and thawed ${early ? 'during' : 'after'} the rerun`,
    isFatal: needsNode(moment),
    heal: () => (early ?? thaw()).then(rejoined),
  };
}

function cut({ rig, moment, node, isOnControl, random }: Scene): Blow {
  const cuts = [
    ['control', 'reset'],
    ['control', 'silence'],
    ['exchange', 'reset'],
    ['exchange', 'silence'],
    ['exchange', needsNode(moment) ? 'refuse' : 'reset'],
  ];
  const [link, how] = random.pick(cuts.filter(([link]) => !isOnControl || link === 'control'));
  const [dropped, rejoined] = [dropping(rig, node), rejoining(node)];
  const losesPlace = link === 'control' || how === 'refuse';
  node[link][how]();
  return {
    name: `a node's ${link} connections: ${how}`,
    // An idle connection that is closed is just made again.
    isFatal: needsNode(moment) && (losesPlace || how === 'silence' || moment !== 'scan'),
    async heal() {
      if (losesPlace) await dropped();
      // Whether its connection was closed or went silent, a node must find its own way back.
      if (link === 'control') await rejoined();
      node[link].mend();
      if (losesPlace) await rejoined();
    },
  };
}

function loseRedis({ rig, random }: Scene): Blow {
  const signal = random.pick(['SIGKILL', 'SIGSTOP']);
  const { redis } = rig;
  const exited = once(redis, 'exit');
  redis.kill(signal);
  const heal = async () => {
    redis.kill('SIGKILL');
    await exited;
    await rig.startRedis();
  };
  return { name: `Redis: ${signal}`, heal };
}

const STORE_FAULTS: Fault[] = [
  'reset',
  'lost',
  { status: 500, body: '<Error><Code>InternalError</Code></Error>' },
  { status: 503, body: '<Error><Code>SlowDown</Code></Error>' },
];

/** For longer than one request is tried. */
function takeStoreDown({ rig }: Scene): Blow {
  rig.isStoreDown = true;
  const ended = until('a run has failed', rig.counter('a query will run again')).finally(() => {
    rig.isStoreDown = false;
  });
  return { name: 'S3 down', heal: () => ended };
}

function failStore(scene: Scene): Blow {
  const { rig, moment, random } = scene;
  if (moment === 'scan' && random.chance(0.3)) return takeStoreDown(scene);
  const count = random.between(1, 4);
  for (let made = 0; made < count; made++) rig.storeFaults.push(random.pick(STORE_FAULTS));
  const heal = async () => {
    expect(rig.storeFaults.splice(0).length, 'errors that no request met').toBeLessThan(count);
  };
  return { name: `${count} errors from S3`, heal };
}

export const STRIKES = { SIGKILL: kill, SIGSTOP: freeze, cut, Redis: loseRedis, S3: failStore };
