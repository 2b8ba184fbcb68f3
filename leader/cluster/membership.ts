import { EventEmitter, once } from 'node:events';
import { CONTROL, MAX_REDIAL_PAUSE_MS } from '../../shared/rpc/cluster-protocol.ts';
import { passGate } from '../../shared/rpc/pass.ts';
import { nodeLost, Peers } from '../../shared/rpc/peers.ts';
import type { RpcServer } from '../../shared/rpc/server.ts';
import type { Signer } from '../../shared/rpc/signer.ts';
import type { Cluster } from './compute-node.ts';
import { challengeData, type DataPlace } from './data-challenge.ts';
import {
  heartbeatMsOf,
  type JoinCall,
  type LinkListener,
  type NodeIdentity,
  NodeLink,
} from './node-link.ts';
import { nodesToDrop } from './partitions.ts';
import { RemoteNode } from './remote-node.ts';

/** How long a node may take to start again, once it has been given up. */
const RESTART_MS = 20_000;

export interface MembershipOptions {
  readonly signer: Signer;
  readonly place: DataPlace;
  readonly heartbeatTimeoutMs: number;
  warn(message: string): void;
  onLost(address: string): void;
}

/** Admits nodes and sees them off. Every member can reach every other, and the leader all. */
export class Membership implements Cluster {
  private readonly peers: Peers;
  private readonly news = new EventEmitter().setMaxListeners(0);
  /** How long a query waits for a node to come back. */
  private readonly patienceMs: number;
  private members: readonly RemoteNode[] = [];
  /** Nodes are admitted one at a time, so that two who join together probe each other. */
  private admissions = Promise.resolve();
  private checking?: Promise<void>;
  /** At first, the nodes of a leader that was here before may be about to dial. */
  private expectedUntilMs = performance.now() + 3 * MAX_REDIAL_PAUSE_MS;

  constructor(
    server: RpcServer,
    private readonly options: MembershipOptions,
  ) {
    const { signer, heartbeatTimeoutMs } = options;
    this.patienceMs = heartbeatTimeoutMs + RESTART_MS;
    this.peers = new Peers(signer, server.tls);
    server.guard(CONTROL, passGate(signer, "its cluster secret is not the leader's"));
    this.peers.watch(heartbeatMsOf(heartbeatTimeoutMs));
    server.addService(CONTROL, {
      join: (call: JoinCall) =>
        new NodeLink(call, signer, heartbeatTimeoutMs, (link, identity) =>
          this.enqueue(link, identity),
        ),
    });
  }

  nodes(): readonly RemoteNode[] {
    return this.members.filter((node) => !node.isDraining);
  }

  /** The queries that one fault has failed share one check. */
  check(): Promise<void> {
    this.checking ??= this.dropUnreachable().finally(() => {
      this.checking = undefined;
    });
    return this.checking;
  }

  async awaitNodes(signal: AbortSignal): Promise<void> {
    // Members that take no queries are draining, and may be followed by others.
    const waitMs =
      this.members.length > 0 ? this.patienceMs : this.expectedUntilMs - performance.now();
    if (this.nodes().length > 0 || waitMs <= 0) return;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), waitMs);
    const either = AbortSignal.any([signal, deadline.signal]);
    await once(this.news, 'change', { signal: either }).catch(() => {});
    clearTimeout(timer);
  }

  /** Fails all that still waits on a node. */
  close(): void {
    const leaving = this.members;
    this.members = [];
    this.expectedUntilMs = 0;
    for (const node of leaving) node.link.close('the leader is shutting down');
    this.peers.close();
    this.news.emit('change');
  }

  private enqueue(link: NodeLink, identity: NodeIdentity): LinkListener {
    const node = new RemoteNode(link, identity, this.peers);
    this.admissions = this.admissions.then(() => this.admit(node, identity));
    return {
      onEvent: (event) => node.handle(event),
      onClosed: (reason) => this.remove(node, reason),
    };
  }

  private async admit(node: RemoteNode, { isChild }: NodeIdentity): Promise<void> {
    if (node.isLost) return;
    if (this.members.some((member) => member.address === node.address)) {
      node.link.close(`another node has the address ${node.address}`);
      return;
    }
    // The leader's children need no proof, so a leader whose disk is full can still start.
    const blindness = isChild ? undefined : await challengeData(node, this.options.place);
    if (blindness !== undefined) {
      node.link.close(blindness);
      return;
    }
    const obstacle = await this.findObstacle(node);
    if (obstacle !== undefined) node.link.close(`${obstacle} (check --host and --advertise)`);
    if (node.isLost) {
      this.forget(node.address);
      return;
    }
    this.members = [...this.members, node];
    node.link.admit();
    this.news.emit('change');
  }

  /** The probes also open the connections that queries will use. */
  private async findObstacle(node: RemoteNode): Promise<string | undefined> {
    const obstacleWith = async (member: RemoteNode) => {
      const [inward, outward] = await Promise.all([member.reaches(node), node.reaches(member)]);
      if (member.isLost) return undefined;
      if (!inward) return `node ${member.address} cannot reach it at ${node.address}`;
      return outward ? undefined : `it cannot reach node ${member.address}`;
    };
    const [reached, ...obstacles] = await Promise.all([
      this.peers.probe(node.address),
      ...this.members.map(obstacleWith),
    ]);
    if (!reached) return `the leader cannot reach it at ${node.address}`;
    return obstacles.find((obstacle) => obstacle !== undefined);
  }

  private remove(node: RemoteNode, reason: string): void {
    node.lose(reason);
    if (!this.members.includes(node)) return;
    this.members = this.members.filter((member) => member !== node);
    this.forget(node.address);
    this.expectedUntilMs = performance.now() + this.patienceMs;
    const { address, isDraining } = node;
    this.options.warn(
      isDraining ? `compute node ${address} has left` : nodeLost(address, reason).message,
    );
    this.options.onLost(address);
  }

  private async dropUnreachable(): Promise<void> {
    const nodes = this.members;
    const pairs = nodes.flatMap((a) => nodes.filter((b) => a !== b).map((b) => [a, b] as const));
    const [reached] = await Promise.all([
      Promise.all(pairs.map(([from, to]) => from.reaches(to))),
      ...nodes.map(async (node) => {
        if (!(await this.peers.probe(node.address))) node.link.close('the leader cannot reach it');
      }),
    ]);
    const broken = pairs.filter((pair, at) => !reached[at] && !pair.some((node) => node.isLost));
    for (const node of nodesToDrop(nodes, broken)) {
      node.link.close('it and another node cannot reach each other');
    }
  }

  private forget(address: string): void {
    this.peers.forget(address);
    for (const member of this.members) member.link.send({ kind: 'forget', address });
  }
}
