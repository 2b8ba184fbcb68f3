import { deserialize, serialize } from 'node:v8';
import { type Client, type ClientDuplexStream, type ServiceError, status } from '@grpc/grpc-js';
import type { shoal } from '../../proto/generated/cluster.js';
import { BUILD_ID } from '../../shared/build-id.ts';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { dial, receive, tlsFault } from '../../shared/rpc/client.ts';
import {
  CONTROL,
  type Command,
  HEARTBEATS_PER_TIMEOUT,
  JOIN_TIMEOUT_MS,
  type NodeEvent,
} from '../../shared/rpc/cluster-protocol.ts';
import type { NodeSettings } from '../../shared/rpc/node-launch.ts';
import { withPass } from '../../shared/rpc/pass.ts';
import { newChallenge, type Signer } from '../../shared/rpc/signer.ts';
import type { TlsTrust } from '../../shared/rpc/tls.ts';

type LeaderMessage = shoal.cluster.LeaderMessage;

/** Since the leader's last message. */
interface Silence {
  beats: number;
  /** Of a second call, made to learn whether it is the leader or the connection that is silent. */
  knock?: 'waiting' | 'answered';
}

/** The node's end of its control stream: the only way that code gets into the process. */
export class LeaderLink {
  /** As the leader has it. Known after the handshake. */
  heartbeatMs = 0;
  private readonly client: Client;
  private readonly call: ClientDuplexStream<shoal.cluster.NodeMessage.$Properties, LeaderMessage>;
  private readonly inbox: AsyncIterator<LeaderMessage, void>;
  private heartbeat?: NodeJS.Timeout;
  private silence: Silence = { beats: 0 };
  private isAdmitted = false;
  private isClosed = false;

  constructor(
    private readonly leader: string,
    private readonly signer: Signer,
    private readonly tls?: TlsTrust,
  ) {
    const { path, requestSerialize, responseDeserialize } = CONTROL.join;
    this.client = dial(leader, tls);
    this.call = this.client.makeBidiStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      withPass(signer),
    );
    this.inbox = receive(this.call);
  }

  get isJoined(): boolean {
    return this.isAdmitted && !this.isClosed;
  }

  /** Each side answers the other's challenge, the node first. */
  async handshake(address: string, settings: NodeSettings): Promise<void> {
    const { signer } = this;
    const deadline = setTimeout(() => this.call.cancel(), JOIN_TIMEOUT_MS);
    try {
      const theirs = (await this.next()).challenge ?? '';
      const challenge = newChallenge();
      const proof = signer.sign('node', theirs, challenge, address);
      const { slices, memoryBytes, isChild: child } = settings;
      const node = { address, slices, memoryBytes, child };
      this.call.write({ hello: { build: BUILD_ID, ...node, challenge, proof } });
      const { proof: answer, heartbeatMs } = await this.next();
      if (!answer || !signer.verify(answer, 'leader', theirs, challenge, address)) {
        const message = `the leader at ${this.leader} did not prove the cluster secret`;
        throw new ShoalError('invalidAuthorization', message);
      }
      this.heartbeatMs = heartbeatMs;
    } finally {
      clearTimeout(deadline);
    }
    this.heartbeat = setInterval(() => this.beat(), this.heartbeatMs);
  }

  /** Throws, with the reason, once the leader is gone or has dismissed the node. */
  async nextCommand(): Promise<Exclude<Command, { kind: 'heartbeat' }>> {
    for (;;) {
      const command: Command = deserialize(defined((await this.next()).command, 'command'));
      if (command.kind === 'admit') this.isAdmitted = true;
      if (command.kind !== 'heartbeat') return command;
    }
  }

  send(event: NodeEvent): void {
    if (!this.isClosed) this.call.write({ event: serialize(event) });
  }

  /** Has the stream end once the node's queries have. */
  leave(): void {
    if (this.isAdmitted) this.send({ kind: 'draining' });
    else this.close();
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.heartbeat);
    this.call.cancel();
    this.client.close();
  }

  /** A busy leader is waited for. Only one that speaks elsewhere and not here has been cut off. */
  private beat(): void {
    this.send({ kind: 'heartbeat' });
    const { silence } = this;
    if (++silence.beats <= HEARTBEATS_PER_TIMEOUT) return;
    if (silence.knock === 'answered') this.close();
    else if (!silence.knock) void this.knock(silence);
  }

  private async knock(silence: Silence): Promise<void> {
    silence.knock = 'waiting';
    const other = new LeaderLink(this.leader, this.signer, this.tls);
    const deadline = setTimeout(() => other.close(), JOIN_TIMEOUT_MS);
    const challenge = await other.next().catch(() => undefined);
    clearTimeout(deadline);
    other.close();
    silence.knock = challenge && 'answered';
    // A leader that has just woken gets some beats to speak here too.
    silence.beats = HEARTBEATS_PER_TIMEOUT / 2;
  }

  private async next(): Promise<LeaderMessage> {
    const { value: message } = await this.inbox.next().catch((error: ServiceError) => {
      throw this.refused(error) ?? this.disconnected(error.code);
    });
    if (!message) throw this.disconnected(status.OK);
    this.silence = { beats: 0 };
    if (!message.dismissal) return message;
    const verb = this.isAdmitted ? 'dropped' : 'refused';
    const reason = `the leader at ${this.leader} ${verb} this node: ${message.dismissal}`;
    throw new ShoalError('connectionFailure', reason, { isTransient: !message.isFinal });
  }

  private refused(error: ServiceError): ShoalError | undefined {
    if (error.code === status.UNAUTHENTICATED) {
      const message = `the leader at ${this.leader} refused this node: ${error.details}`;
      return new ShoalError('invalidAuthorization', message);
    }
    const fault = tlsFault(error);
    if (this.isAdmitted || !fault) return undefined;
    return new ShoalError('connectionFailure', `cannot join ${this.leader}: ${fault}`);
  }

  private disconnected(code: status): ShoalError {
    if (this.isAdmitted) {
      const message = `the leader at ${this.leader} is gone`;
      return new ShoalError('connectionFailure', message, { isTransient: true });
    }
    const problem = code === status.UNIMPLEMENTED ? 'is not a Shoal leader' : 'does not answer';
    return new ShoalError('connectionFailure', `cannot join: ${this.leader} ${problem}`, {
      hint: 'Give the address that "shoal serve" prints after "ready flight=", and --tls-cert if it has TLS.',
      isTransient: true,
    });
  }
}
