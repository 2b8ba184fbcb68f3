import { STATUS_CODES } from 'node:http';
import { Agent } from 'undici';
import { ShoalError } from '../../errors/shoal-error.ts';
import { addCounters } from '../../task/stream-report.ts';
import { HttpCall } from './http-call.ts';
import type { Reply } from './origin.ts';
import { type Attempt, Transient } from './retries.ts';

/** For each host. Further requests wait their turn. */
const USUAL_CONNECTIONS = 128;
const MAX_CONNECTIONS = 1024;
const CONNECTIONS_PER_THREAD = 4;
/** An upload's own time counts against the wait for its reply. */
const SLOWEST_BYTES_PER_MS = 256;

const PASSING_FAULTS = new Map([
  ['ECONNREFUSED', 'the connection was refused'],
  ['ECONNRESET', 'the connection was reset'],
  ['EPIPE', 'the connection was reset'],
  ['UND_ERR_SOCKET', 'the connection was closed'],
  ['UND_ERR_RES_CONTENT_LENGTH_MISMATCH', 'the reply was cut short'],
  ['EAI_AGAIN', 'the host name could not be looked up'],
  ['ETIMEDOUT', 'the connection timed out'],
  ['UND_ERR_CONNECT_TIMEOUT', 'the connection timed out'],
  ['UND_ERR_HEADERS_TIMEOUT', 'the server did not answer'],
  ['UND_ERR_BODY_TIMEOUT', 'the reply stalled'],
]);

/** By their number of connections, a power of two. */
const agents = new Map<number, Agent>();

function agentFor(threads = 1): Agent {
  const wanted = 2 ** Math.ceil(Math.log2(threads * CONNECTIONS_PER_THREAD));
  const connections = Math.min(Math.max(wanted, USUAL_CONNECTIONS), MAX_CONNECTIONS);
  const agent = agents.get(connections) ?? new Agent({ connections, autoSelectFamily: true });
  agents.set(connections, agent);
  return agent;
}

function explain(error: Error, { host }: URL, { path, access, verb }: Attempt): unknown {
  if (access.signal.aborted) return access.signal.reason;
  const code = 'code' in error ? String(error.code) : '';
  const passing = PASSING_FAULTS.get(code);
  if (passing) return new Transient(`${passing} (${host})`);
  const failure = `could not ${verb} "${path}" from ${host}`;
  if (code === 'ENOTFOUND') return new ShoalError('ioError', `${failure}: there is no such host`);
  if (!code.startsWith('ERR_SSL_'))
    return new ShoalError('ioError', `${failure}: ${error.message}`);
  return new ShoalError('ioError', `${failure}: the TLS handshake failed`, {
    hint: 'If the server speaks plain HTTP, use http://, or USE_SSL false in a secret.',
  });
}

export interface Change {
  readonly method?: 'PUT' | 'POST' | 'DELETE';
  readonly body?: Uint8Array;
}

/** One request, by default a GET, whatever its status. It and the bytes of its reply are counted. */
export function send(
  url: URL,
  headers: Readonly<Record<string, string | undefined>>,
  attempt: Attempt,
  { method, body }: Change = {},
): Promise<Reply> {
  const { timeoutMs, access } = attempt;
  access.signal.throwIfAborted();
  addCounters(access.counters, { ReadRequests: 1, BytesRead: 0 });
  const call = new HttpCall(access, (error) => explain(error, url, attempt));
  agentFor(access.threads).dispatch(
    {
      method: method ?? 'GET',
      body,
      origin: url.origin,
      path: url.pathname + url.search,
      headers: { ...headers, 'accept-encoding': 'identity', 'user-agent': 'shoal' },
      headersTimeout: timeoutMs + Math.ceil((body?.length ?? 0) / SLOWEST_BYTES_PER_MS),
      bodyTimeout: timeoutMs,
    },
    call,
  );
  return call.answered();
}

export function statusOf({ status }: Reply): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

export function tryLater(reply: Reply, reason = statusOf(reply)): Transient {
  return new Transient(reason, Number(reply.header('retry-after')) * 1000 || 0);
}
