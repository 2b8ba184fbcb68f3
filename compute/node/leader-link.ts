import { deserialize, serialize } from 'node:v8';
import { type Client, type ClientDuplexStream, type ServiceError, status } from '@grpc/grpc-js';
import type { shoal } from '../../proto/generated/cluster.js';
import { BUILD_ID } from '../../shared/build-id.ts';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { dial, receive } from '../../shared/rpc/client.ts';
import {
  CONTROL,
  type Command,
  HEARTBEAT_MS,
  JOIN_TIMEOUT_MS,
  type NodeEvent,
} from '../../shared/rpc/cluster-protocol.ts';
import type { NodeSettings } from '../../shared/rpc/node-launch.ts';
import { newChallenge, type Signer } from '../../shared/rpc/signer.ts';

type LeaderMessage = shoal.cluster.LeaderMessage;

/** The node's end of its control stream: the only way that code gets into the process. */
export class LeaderLink {
  private readonly client: Client;
  private readonly call: ClientDuplexStream<shoal.cluster.NodeMessage.$Properties, LeaderMessage>;
  private readonly inbox: AsyncIterator<LeaderMessage, void>;
  private heartbeat?: NodeJS.Timeout;
  private isAdmitted = false;

  constructor(private readonly leader: string) {
    const { path, requestSerialize, responseDeserialize } = CONTROL.join;
    this.client = dial(leader);
    this.call = this.client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
    this.inbox = receive(this.call);
  }

  /** Each side answers the other's challenge, the node first. */
  async handshake(signer: Signer, address: string, settings: NodeSettings): Promise<void> {
    const deadline = setTimeout(() => this.call.cancel(), JOIN_TIMEOUT_MS);
    try {
      const theirs = (await this.next()).challenge ?? '';
      const challenge = newChallenge();
      const proof = signer.sign('node', theirs, challenge, address);
      const { slices, memoryBytes, isChild: child } = settings;
      const node = { address, slices, memoryBytes, child };
      this.call.write({ hello: { build: BUILD_ID, ...node, challenge, proof } });
      const answer = (await this.next()).proof;
      if (!answer || !signer.verify(answer, 'leader', theirs, challenge, address)) {
        const message = `the leader at ${this.leader} did not prove the cluster secret`;
        throw new ShoalError('invalidAuthorization', message);
      }
    } finally {
      clearTimeout(deadline);
    }
    this.heartbeat = setInterval(() => this.send({ kind: 'heartbeat' }), HEARTBEAT_MS);
  }

  /** Throws, with the reason, once the leader is gone or has dismissed the node. */
  async nextCommand(): Promise<Command> {
    const command: Command = deserialize(defined((await this.next()).command, 'command'));
    if (command.kind === 'admit') this.isAdmitted = true;
    return command;
  }

  send(event: NodeEvent): void {
    this.call.write({ event: serialize(event) });
  }

  close(): void {
    clearInterval(this.heartbeat);
    this.call.cancel();
    this.client.close();
  }

  private async next(): Promise<LeaderMessage> {
    const { value: message } = await this.inbox.next().catch((error: ServiceError) => {
      throw this.disconnected(error.code);
    });
    if (!message) throw this.disconnected(status.OK);
    if (!message.dismissal) return message;
    const verb = this.isAdmitted ? 'dropped' : 'refused';
    const reason = `the leader at ${this.leader} ${verb} this node: ${message.dismissal}`;
    throw new ShoalError('connectionFailure', reason);
  }

  private disconnected(code: status): ShoalError {
    if (this.isAdmitted) {
      return new ShoalError('connectionFailure', `the leader at ${this.leader} is gone`);
    }
    const problem = code === status.UNIMPLEMENTED ? 'is not a Shoal leader' : 'does not answer';
    return new ShoalError('connectionFailure', `cannot join: ${this.leader} ${problem}`, {
      hint: 'Give the address that "shoal serve" prints after "ready flight=".',
    });
  }
}
