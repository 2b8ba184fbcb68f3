import { deserialize, serialize } from 'node:v8';
import {
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
  status,
} from '@grpc/grpc-js';
import type { shoal } from '../../proto/generated/cluster.js';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { EXCHANGE } from '../../shared/rpc/cluster-protocol.ts';
import { passGate } from '../../shared/rpc/pass.ts';
import { callSignal, type RpcServer, send } from '../../shared/rpc/server.ts';
import type { Signer } from '../../shared/rpc/signer.ts';
import type { Executor } from './executor.ts';

type Signed = shoal.cluster.Signed;
type FetchCall = ServerWritableStream<Signed, shoal.cluster.FetchReply.$Properties>;

const UNSIGNED = {
  code: status.UNAUTHENTICATED,
  details: 'the request is not signed for this node with the cluster secret',
};

/** Serves the node's rows, at `address`, to holders of the secret. */
export function addExchangeService(
  server: RpcServer,
  address: string,
  signer: Signer,
  executor: Pick<Executor, 'serve'>,
): void {
  function probe(
    call: ServerUnaryCall<Signed, unknown>,
    reply: sendUnaryData<shoal.cluster.Signed.$Properties>,
  ): void {
    const { payload, signature } = call.request;
    if (!signer.verify(signature, 'probe', address, Buffer.from(payload))) reply(UNSIGNED);
    else reply(null, { signature: signer.sign('probed', address, payload) });
  }

  async function fetch(call: FetchCall): Promise<void> {
    const { payload, signature } = call.request;
    if (!signer.verify(signature, 'fetch', address, Buffer.from(payload))) {
      call.emit('error', UNSIGNED);
      return;
    }
    try {
      for await (const message of executor.serve(deserialize(payload), callSignal(call))) {
        await send(call, message);
        if (call.cancelled) return;
      }
    } catch (error) {
      await send(call, { error: serialize(ShoalError.from(error).toData()) });
    }
    call.end();
  }

  server.guard(EXCHANGE, passGate(signer, UNSIGNED.details));
  server.addService(EXCHANGE, { probe, fetch });
}
