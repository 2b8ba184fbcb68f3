import type { Server } from '@grpc/grpc-js';
import { CONTROL } from '../../shared/rpc/cluster-protocol.ts';
import { nodeLost, Peers } from '../../shared/rpc/peers.ts';
import type { Signer } from '../../shared/rpc/signer.ts';
import type { Cluster } from './compute-node.ts';
import { challengeData, type DataPlace } from './data-challenge.ts';
import { type JoinCall, type LinkListener, type NodeIdentity, NodeLink } from './node-link.ts';
import { RemoteNode } from './remote-node.ts';

/** Admits nodes and sees them off. Every member can reach every other, and the leader all. */
export class Membership implements Cluster {
  private readonly peers: Peers;
  private members: readonly RemoteNode[] = [];
  /** Nodes are admitted one at a time, so that two who join together probe each other. */
  private admissions = Promise.resolve();

  constructor(
    server: Server,
    signer: Signer,
    private readonly place: DataPlace,
    private readonly warn: (message: string) => void,
  ) {
    this.peers = new Peers(signer);
    server.addService(CONTROL, {
      join: (call: JoinCall) =>
        new NodeLink(call, signer, (link, identity) => this.enqueue(link, identity)),
    });
  }

  nodes(): readonly RemoteNode[] {
    return this.members;
  }

  /** Fails all that still waits on a node. */
  close(): void {
    const leaving = this.members;
    this.members = [];
    for (const node of leaving) node.link.close('the leader is shutting down');
    this.peers.close();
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
    const blindness = isChild ? undefined : await challengeData(node, this.place);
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
    node.link.send({ kind: 'admit' });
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
    this.warn(nodeLost(node.address, reason).message);
  }

  private forget(address: string): void {
    this.peers.forget(address);
    for (const member of this.members) member.link.send({ kind: 'forget', address });
  }
}
