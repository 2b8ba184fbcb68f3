import { deserialize, serialize } from 'node:v8';
import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { shoal } from '../../proto/generated/cluster.js';
import { BUILD_ID } from '../../shared/build-id.ts';
import {
  type Command,
  HEARTBEATS_PER_TIMEOUT,
  JOIN_TIMEOUT_MS,
  type NodeEvent,
} from '../../shared/rpc/cluster-protocol.ts';
import { newChallenge, type Signer } from '../../shared/rpc/signer.ts';

type NodeMessage = shoal.cluster.NodeMessage;
export type JoinCall = ServerDuplexStream<NodeMessage, shoal.cluster.LeaderMessage.$Properties>;

export interface NodeIdentity {
  readonly address: string;
  readonly slices: number;
  readonly memoryBytes: number;
  readonly isChild: boolean;
}

export interface LinkListener {
  onEvent(event: NodeEvent): void;
  onClosed(reason: string): void;
}

export function heartbeatMsOf(timeoutMs: number): number {
  return Math.ceil(timeoutMs / HEARTBEATS_PER_TIMEOUT);
}

/** The leader's end of one control stream: the handshake, and the watch for silence. */
export class NodeLink {
  private readonly challenge = newChallenge();
  private readonly watchdog: NodeJS.Timeout;
  private listener?: LinkListener;
  private missedHeartbeats = 0;
  /** How long the node may be silent, at its stage of joining. */
  private limitMs = JOIN_TIMEOUT_MS;
  private isClosed = false;

  /** `onProved` is called if the caller turns out to be a node of this cluster and this build. */
  constructor(
    private readonly call: JoinCall,
    private readonly signer: Signer,
    private readonly timeoutMs: number,
    private readonly onProved: (link: NodeLink, identity: NodeIdentity) => LinkListener,
  ) {
    const heartbeatMs = heartbeatMsOf(timeoutMs);
    // Counting ticks, not time, keeps a stall of the leader's own from being blamed on a node.
    this.watchdog = setInterval(() => {
      const { limitMs } = this;
      if (this.missedHeartbeats++ * heartbeatMs >= limitMs) {
        this.close(`it was silent for ${limitMs / 1000} seconds`);
      } else if (this.listener) this.send({ kind: 'heartbeat' });
    }, heartbeatMs);
    call.on('data', (message: NodeMessage) => this.receive(message));
    for (const event of ['end', 'cancelled']) {
      call.on(event, () => this.close('its connection closed'));
    }
    call.write({ challenge: this.challenge });
  }

  send(command: Command): void {
    if (!this.isClosed) this.call.write({ command: serialize(command) });
  }

  admit(): void {
    this.limitMs = this.timeoutMs;
    this.missedHeartbeats = 0;
    this.send({ kind: 'admit' });
  }

  /** Tells the node the reason, if it can still hear. */
  close(reason: string, { isFinal = false } = {}): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearInterval(this.watchdog);
    if (!this.call.cancelled) {
      this.call.write({ dismissal: reason, isFinal });
      this.call.end();
    }
    this.listener?.onClosed(reason);
  }

  private receive({ hello, event }: NodeMessage): void {
    if (this.isClosed) return;
    this.missedHeartbeats = 0;
    if (event && this.listener) this.listener.onEvent(deserialize(event));
    else if (hello && !this.listener) this.greet(hello);
    else this.close('it broke the protocol');
  }

  private greet(hello: shoal.cluster.Hello.$Properties): void {
    const address = hello.address ?? '';
    const transcript = [this.challenge, Buffer.from(hello.challenge ?? []), address];
    if (!this.signer.verify(Buffer.from(hello.proof ?? []), 'node', ...transcript)) {
      this.close("its cluster secret is not the leader's", { isFinal: true });
    } else if (hello.build !== BUILD_ID) {
      const reason = `it is build ${hello.build} of Shoal, and the leader is build ${BUILD_ID}`;
      this.close(reason, { isFinal: true });
    } else {
      const proof = this.signer.sign('leader', ...transcript);
      this.call.write({ proof, heartbeatMs: heartbeatMsOf(this.timeoutMs) });
      const size = { slices: hello.slices ?? 1, memoryBytes: hello.memoryBytes ?? 0 };
      const identity = { address, ...size, isChild: hello.child ?? false };
      // No query waits on it yet, and it may pause to load its storage's client.
      this.limitMs = Math.max(this.timeoutMs, JOIN_TIMEOUT_MS);
      this.listener = this.onProved(this, identity);
    }
  }
}
