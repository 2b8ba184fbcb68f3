import { setMaxListeners } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import type { Client } from '@grpc/grpc-js';
import { ShoalError } from '../errors/shoal-error.ts';
import type { ExchangeMessage, FetchRequest } from '../task/exchange.ts';
import { dial, receive } from './client.ts';
import { EXCHANGE, HEARTBEATS_PER_TIMEOUT, JOIN_TIMEOUT_MS } from './cluster-protocol.ts';
import { withPass } from './pass.ts';
import { newChallenge, type Signer } from './signer.ts';
import type { TlsTrust } from './tls.ts';

/** More than the leader allows, so that a frozen node is reported as that. */
const MAX_SILENT_BEATS = HEARTBEATS_PER_TIMEOUT * 1.5;

interface Peer {
  readonly address: string;
  readonly calls: Set<{ cancel(): void }>;
  client: Client;
  silentBeats: number;
  hasAnswered?: boolean;
}

export function nodeLost(address: string, reason: string): ShoalError {
  const message = `compute node ${address} was lost: ${reason}`;
  return new ShoalError('connectionFailure', message, { isTransient: true });
}

function hangUp({ calls, client }: Peer): void {
  for (const call of calls) call.cancel();
  calls.clear();
  client.close();
}

function redial(peer: Peer, tls: TlsTrust | undefined): void {
  hangUp(peer);
  peer.client = dial(peer.address, tls);
  peer.silentBeats = 0;
}

/** The exchange ports that this process pulls from, each over one lasting connection. */
export class Peers {
  private readonly peers = new Map<string, Peer>();
  private watchdog?: NodeJS.Timeout;

  constructor(
    private readonly signer: Signer,
    private readonly tls?: TlsTrust,
  ) {}

  /** From now until `close`, calls on a connection that has gone silent fail. */
  watch(heartbeatMs: number): void {
    this.watchdog = setInterval(() => {
      for (const peer of this.peers.values()) this.beat(peer, heartbeatMs);
    }, heartbeatMs);
  }

  /** Connects to a node. False unless the one at that address answers, and holds the secret. */
  async probe(address: string): Promise<boolean> {
    const known = this.peers.get(address);
    if (!known) {
      const peer: Peer = {
        address,
        calls: new Set(),
        client: dial(address, this.tls),
        silentBeats: 0,
      };
      this.peers.set(address, peer);
      return this.ask(peer);
    }
    const { client } = known;
    if (await this.ask(known)) return true;
    if (this.peers.get(address) !== known) return false;
    // It may be only the old connection that is at fault.
    if (known.client === client) redial(known, this.tls);
    return this.ask(known);
  }

  /** Fails every fetch from a node that has left: a frozen one would keep them waiting. */
  forget(address: string): void {
    const peer = this.peers.get(address);
    this.peers.delete(address);
    if (peer) hangUp(peer);
  }

  close(): void {
    clearInterval(this.watchdog);
    for (const address of this.peers.keys()) this.forget(address);
  }

  async *fetch(
    address: string,
    request: FetchRequest,
    signal: AbortSignal,
  ): AsyncGenerator<ExchangeMessage, void, void> {
    const peer = this.peers.get(address);
    if (!peer) throw nodeLost(address, 'it has left the cluster');
    const payload = serialize(request);
    const { path, requestSerialize, responseDeserialize } = EXCHANGE.fetch;
    const signed = { payload, signature: this.signer.sign('fetch', address, payload) };
    const call = peer.client.makeServerStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      signed,
      withPass(this.signer),
    );
    peer.calls.add(call);
    // One query's signal may watch any number of fetches.
    setMaxListeners(0, signal);
    try {
      for await (const { batch, outline, morsel, sent, error } of receive(call, signal)) {
        if (error.length > 0) throw ShoalError.fromData(deserialize(error));
        peer.silentBeats = 0;
        yield { batch, outline, morsel, sent };
      }
    } catch (error) {
      if (error instanceof ShoalError || signal.aborted) throw error;
      const hasLeft = this.peers.get(address) !== peer;
      throw nodeLost(address, hasLeft ? 'it has left the cluster' : 'its connection closed');
    } finally {
      peer.calls.delete(call);
    }
  }

  private ask(peer: Peer): Promise<boolean> {
    const { address } = peer;
    const payload = newChallenge();
    const { path, requestSerialize, responseDeserialize } = EXCHANGE.probe;
    return new Promise((resolve) => {
      const call = peer.client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        { payload, signature: this.signer.sign('probe', address, payload) },
        withPass(this.signer),
        (_error, reply) => {
          peer.calls.delete(call);
          if (reply) Object.assign(peer, { silentBeats: 0, hasAnswered: true });
          resolve(!!reply && this.signer.verify(reply.signature, 'probed', address, payload));
        },
      );
      peer.calls.add(call);
    });
  }

  /** A fetch may rightly be silent for hours, but a probe beside it may not. */
  private beat(peer: Peer, heartbeatMs: number): void {
    peer.silentBeats = peer.calls.size > 0 ? peer.silentBeats + 1 : 0;
    const limit = peer.hasAnswered ? MAX_SILENT_BEATS : JOIN_TIMEOUT_MS / heartbeatMs;
    if (peer.silentBeats > limit) redial(peer, this.tls);
    else if (peer.silentBeats > 1 && peer.hasAnswered) void this.ask(peer);
  }
}
