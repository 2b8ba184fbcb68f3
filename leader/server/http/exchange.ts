import { once } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { type Condition, ShoalError } from '../../../shared/errors/shoal-error.ts';
import { formatByteSize } from '../../../shared/memory/byte-size.ts';
import { clientError } from '../client-error.ts';
import type { Failure } from './messages.ts';

const STATUSES: Partial<Record<Condition, number>> = {
  invalidAuthorization: 401,
  invalidPassword: 401,
  insufficientPrivilege: 403,
  undefinedObject: 404,
  objectInUse: 409,
  programLimitExceeded: 413,
  tooManyConnections: 429,
  internalError: 500,
  adminShutdown: 503,
};

const ALWAYS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const CLIENT_GONE = new ShoalError('queryCanceled', 'the console was closed');

/** One request and its answer. */
export class Exchange {
  readonly path: string;
  readonly query: URLSearchParams;
  /** Aborts when the answer is over, as it is when the client goes away. */
  readonly signal: AbortSignal;
  private isLoggedIn = false;

  constructor(
    readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly onLoggedIn: () => void,
  ) {
    const [path, ...query] = (request.url ?? '').split('?');
    this.path = path;
    this.query = new URLSearchParams(query.join('?'));
    const controller = new AbortController();
    this.signal = controller.signal;
    if (response.destroyed) controller.abort(CLIENT_GONE);
    response.once('close', () => controller.abort(CLIENT_GONE));
  }

  /** Only then may its connection stay, so that a stranger cannot keep one. */
  loggedIn(): void {
    this.isLoggedIn = true;
    this.onLoggedIn();
  }

  /** What follows that scheme in the Authorization header. */
  credentials(scheme: 'basic' | 'bearer'): string | undefined {
    const [given, value] = this.request.headers.authorization?.split(' ') ?? [];
    return given?.toLowerCase() === scheme ? value : undefined;
  }

  /** A JSON object, in which each of `names` is a string. */
  async fields<Name extends string>(names: readonly Name[], maxBytes: number) {
    const { headers } = this.request;
    // No form can send this type, and a script of another origin would have to ask first.
    if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
      throw malformed('its Content-Type must be application/json');
    }
    if (headers['content-length'] === undefined) throw malformed('it needs a Content-Length');
    if (Number(headers['content-length']) > maxBytes) {
      const message = `the request is larger than the limit of ${formatByteSize(maxBytes)}`;
      throw new ShoalError('programLimitExceeded', message);
    }
    const body = await json(this.request).catch(() => {
      throw malformed('it is not JSON');
    });
    const fields: Record<Name, string> = Object(body);
    const missing = names.find((name) => typeof fields[name] !== 'string');
    if (missing) throw malformed(`"${missing}" must be a string`);
    return fields;
  }

  send(status: number, type: string, body: string | Buffer, headers: OutgoingHttpHeaders = {}) {
    this.begin(status, type, { 'content-length': Buffer.byteLength(body), ...headers });
    this.response.end(body);
  }

  sendJson(value: unknown, status = 200): void {
    this.send(status, 'application/json', JSON.stringify(value));
  }

  /** Answers with a line of JSON for each value, and pulls the next when the client has room. */
  async sendLines(values: AsyncIterable<unknown>): Promise<void> {
    const { response, signal } = this;
    // The header keeps nginx from holding the first lines back.
    this.begin(200, 'application/x-ndjson', { 'x-accel-buffering': 'no' });
    for await (const value of values) {
      if (response.write(`${JSON.stringify(value)}\n`)) continue;
      await once(response, 'drain', { signal }).catch(() => {});
    }
    response.end();
  }

  fail(thrown: unknown): void {
    const failure = failureOf(thrown);
    if (this.response.headersSent) this.response.destroy();
    else this.sendJson(failure, STATUSES[ShoalError.from(thrown).condition] ?? 400);
  }

  private begin(status: number, type: string, headers: OutgoingHttpHeaders): void {
    const typed = { 'content-type': `${type}; charset=utf-8` };
    if (!this.isLoggedIn) this.response.setHeader('connection', 'close');
    this.response.writeHead(status, { ...ALWAYS, ...typed, ...headers });
  }
}

export function failureOf(thrown: unknown): Failure {
  const { sqlState, message, hint } = clientError(thrown);
  return { sqlState, message, hint };
}

function malformed(reason: string): ShoalError {
  return new ShoalError('protocolViolation', `the request is malformed: ${reason}`);
}
