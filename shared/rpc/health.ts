import type { ServiceError, sendUnaryData } from '@grpc/grpc-js';
import { grpc } from '../../proto/generated/health.js';
import { ShoalError } from '../errors/shoal-error.ts';
import { dial, tlsFault } from './client.ts';
import { defineMethod } from './method.ts';
import type { RpcServer } from './server.ts';
import type { TlsTrust } from './tls.ts';

const { HealthCheckRequest, HealthCheckResponse } = grpc.health.v1;
const { SERVING, NOT_SERVING } = HealthCheckResponse.ServingStatus;

const CHECK_TIMEOUT_MS = 5000;

// Anyone may call it. Declared as a stream, which is the same on the wire, its request is never read.
const CHECK = defineMethod(
  '/grpc.health.v1.Health/Check',
  'request',
  HealthCheckRequest,
  HealthCheckResponse,
);

export function addHealthService(server: RpcServer, isServing: () => boolean): void {
  const check = (_: unknown, reply: sendUnaryData<{ status: number }>) =>
    reply(null, { status: isServing() ? SERVING : NOT_SERVING });
  server.addService({ check: CHECK }, { check });
}

/** Throws, with the reason, unless the leader or node at `address` takes queries. */
export async function checkHealth(address: string, tls?: TlsTrust): Promise<void> {
  const { path, requestSerialize, responseDeserialize } = CHECK;
  const client = dial(address, tls);
  const limit = { deadline: Date.now() + CHECK_TIMEOUT_MS };
  const fault = await new Promise<string | undefined>((resolve) => {
    client.makeUnaryRequest(
      path,
      requestSerialize,
      responseDeserialize,
      {},
      limit,
      (error, reply) => resolve(error ? unanswered(error) : faultOf(reply?.status)),
    );
  });
  client.close();
  if (fault) throw new ShoalError('connectionFailure', `${address} ${fault}`);
}

function faultOf(status: number | undefined): string | undefined {
  if (status === SERVING) return undefined;
  return 'takes no queries: it is starting, draining, or a node without its leader';
}

function unanswered(error: ServiceError): string {
  const fault = tlsFault(error);
  return fault ? `cannot be checked: ${fault}` : 'does not answer';
}
