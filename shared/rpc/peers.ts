import { setMaxListeners } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import type { Client } from '@grpc/grpc-js';
import { ShoalError } from '../errors/shoal-error.ts';
import type { ExchangeMessage, FetchRequest } from '../task/exchange.ts';
import { dial, receive } from './client.ts';
import { EXCHANGE, JOIN_TIMEOUT_MS } from './cluster-protocol.ts';
import { newChallenge, type Signer } from './signer.ts';

interface Peer {
  readonly client: Client;
  readonly fetches: Set<{ cancel(): void }>;
}

export function nodeLost(address: string, reason: string): ShoalError {
  return new ShoalError('connectionFailure', `compute node ${address} was lost: ${reason}`);
}

/** The exchange ports that this process pulls from, each over one lasting connection. */
export class Peers {
  private readonly peers = new Map<string, Peer>();

  constructor(private readonly signer: Signer) {}

  /** Connects to a node. False unless the one at that address answers, and holds the secret. */
  probe(address: string): Promise<boolean> {
    this.forget(address);
    const client = dial(address);
    this.peers.set(address, { client, fetches: new Set() });
    const payload = newChallenge();
    const { path, requestSerialize, responseDeserialize } = EXCHANGE.probe;
    return new Promise((resolve) => {
      client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        { payload, signature: this.signer.sign('probe', address, payload) },
        { deadline: Date.now() + JOIN_TIMEOUT_MS },
        (_error, reply) =>
          resolve(!!reply && this.signer.verify(reply.signature, 'probed', address, payload)),
      );
    });
  }

  /** Fails every fetch from a node that has left: a frozen one would keep them waiting for ever. */
  forget(address: string): void {
    const peer = this.peers.get(address);
    if (!peer) return;
    this.peers.delete(address);
    for (const call of peer.fetches) call.cancel();
    peer.client.close();
  }

  close(): void {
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
    const call = peer.client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, {
      payload,
      signature: this.signer.sign('fetch', address, payload),
    });
    peer.fetches.add(call);
    // One query's signal may watch any number of fetches.
    setMaxListeners(0, signal);
    try {
      for await (const { batch, morsel, error } of receive(call, signal)) {
        if (error.length > 0) throw ShoalError.fromData(deserialize(error));
        yield { batch, morsel };
      }
    } catch (error) {
      if (error instanceof ShoalError || signal.aborted) throw error;
      const hasLeft = this.peers.get(address) !== peer;
      throw nodeLost(address, hasLeft ? 'it has left the cluster' : 'its connection closed');
    } finally {
      peer.fetches.delete(call);
    }
  }
}
