import { expect, onTestFinished, test, vi } from 'vitest';
import { addExchangeService } from '../../../compute/node/exchange-service.ts';
import { LeaderLink } from '../../../compute/node/leader-link.ts';
import { Membership } from '../../../leader/cluster/membership.ts';
import { nodesToDrop } from '../../../leader/cluster/partitions.ts';
import { CONTROL } from '../../../shared/rpc/cluster-protocol.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';
import { Signer } from '../../../shared/rpc/signer.ts';

const HEARTBEAT_MS = 1000;
const signer = new Signer('secret');

async function openServer() {
  const server = createServer();
  onTestFinished(() => server.forceShutdown());
  return { server, address: `127.0.0.1:${await listen(server, '127.0.0.1', 0)}` };
}

async function openLeader() {
  const { server, address } = await openServer();
  const cluster = new Membership(server, {
    signer,
    heartbeatTimeoutMs: 10_000,
    warn() {},
    onLost() {},
  });
  onTestFinished(() => cluster.close());
  return { cluster, address };
}

/** A node that the test plays: it has proved the secret, and does nothing more by itself. */
async function dialIn(leaderAddress, claimedAddress?) {
  const { server, address } = await openServer();
  addExchangeService(server, address, signer, { serve: () => [] });
  const link = new LeaderLink(leaderAddress, signer);
  onTestFinished(() => link.close());
  await link.handshake(claimedAddress ?? address, { slices: 1, isChild: true });
  async function answerProbe(reached) {
    link.send({ kind: 'probed', id: (await link.nextCommand()).id, reached });
  }
  return { link, address, answerProbe };
}

async function leaderWithNode() {
  const leader = await openLeader();
  const first = await dialIn(leader.address);
  expect(await first.link.nextCommand()).toEqual({ kind: 'admit' });
  return { ...leader, first };
}

test.each([
  [false, true, /refused this node: node \S+ cannot reach it at/],
  [true, false, /refused this node: it cannot reach node/],
])('peers must reach each other (inward %s, outward %s)', async (inward, outward, reason) => {
  const { cluster, address, first } = await leaderWithNode();
  const second = await dialIn(address);
  await Promise.all([first.answerProbe(inward), second.answerProbe(outward)]);
  await expect(second.link.nextCommand()).rejects.toThrow(reason);
  expect(cluster.nodes().map((node) => node.address)).toEqual([first.address]);
});

test("a node cannot take another's address", async () => {
  const { address, first } = await leaderWithNode();
  const second = await dialIn(address, first.address);
  await expect(second.link.nextCommand()).rejects.toThrow('another node has the address');
});

test('a member that dies during a probe does not count against the newcomer', async () => {
  const { address, first } = await leaderWithNode();
  const second = await dialIn(address);
  await second.answerProbe(false);
  first.link.close();
  expect(await second.link.nextCommand()).toEqual({ kind: 'admit' });
});

test('of two members that no longer reach each other, the later is dropped', async () => {
  const { cluster, address, first } = await leaderWithNode();
  const second = await dialIn(address);
  await Promise.all([first.answerProbe(true), second.answerProbe(true)]);
  await second.link.nextCommand();
  await Promise.all([cluster.check(), first.answerProbe(true), second.answerProbe(true)]);
  expect(cluster.nodes()).toHaveLength(2);
  await Promise.all([cluster.check(), first.answerProbe(false), second.answerProbe(true)]);
  expect(cluster.nodes().map((node) => node.address)).toEqual([first.address]);
  await expect(second.link.nextCommand()).rejects.toThrow('cannot reach each other');
});

test('a node that is cut off from several others goes alone', () => {
  const broken = ['ab', 'ca', 'ad'].map((link) => [...link]);
  expect(nodesToDrop([...'abcd'], broken)).toEqual(['a']);
});

test('a node takes no command from a leader that cannot prove the secret', async () => {
  const { server, address } = await openServer();
  server.addService(CONTROL, {
    join(call) {
      call.write({ challenge: Buffer.alloc(32) });
      call.on('data', ({ hello }) => call.write({ proof: hello.proof }));
    },
  });
  await expect(dialIn(address)).rejects.toThrow('did not prove the cluster secret');
});

test('a task with a large upload arrives whole', async () => {
  const { cluster, first } = await leaderWithNode();
  const batch = Buffer.alloc(20 * 2 ** 20, 'shoal');
  const running = cluster.nodes()[0].run({ uploads: [{ batches: [batch] }] }, new Map());
  const { id, task } = await first.link.nextCommand();
  expect(batch.equals(task.uploads[0].batches[0])).toBe(true);
  first.link.send({ kind: 'report', id, report: { outcome: 'done' } });
  expect(await running).toEqual({ outcome: 'done' });
});

test('a silent node is dropped: its work fails, and its peers are told', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const { cluster, address, first } = await leaderWithNode();
  const second = await dialIn(address);
  await Promise.all([first.answerProbe(true), second.answerProbe(true)]);
  await second.link.nextCommand();
  const [silent, lively] = cluster.nodes();
  vi.spyOn(first.link, 'send').mockImplementation(() => {});
  const outcome = silent.run({}, new Map()).catch((error) => error);

  for (let tick = 0; tick < 10; tick++) {
    vi.advanceTimersByTime(HEARTBEAT_MS);
    // A round trip behind the heartbeat shows that the leader has heard it.
    await Promise.all([lively.reaches(silent), second.answerProbe(true)]);
  }
  expect(cluster.nodes()).toHaveLength(2);
  vi.advanceTimersByTime(HEARTBEAT_MS);

  const message = `compute node ${first.address} was lost: it was silent for 10 seconds`;
  expect(await outcome).toMatchObject({ condition: 'connectionFailure', message });
  await expect(silent.run({}, new Map())).rejects.toThrow(message);
  expect(cluster.nodes().map((node) => node.address)).toEqual([second.address]);
  expect(await second.link.nextCommand()).toEqual({ kind: 'forget', address: first.address });
});

test('a node that is still joining may be silent for as long as a join may take', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const { cluster, address, first } = await leaderWithNode();
  const [member] = cluster.nodes();
  const second = await dialIn(address);
  await first.answerProbe(true);
  vi.spyOn(second.link, 'send').mockImplementation(() => {});
  await second.link.nextCommand();

  for (let tick = 0; tick <= 15; tick++) {
    vi.advanceTimersByTime(HEARTBEAT_MS);
    await Promise.all([member.reaches(member), first.answerProbe(true)]);
  }
  await expect(second.link.nextCommand()).rejects.toThrow('it was silent for 15 seconds');
});
