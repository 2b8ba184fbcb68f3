// One HTTP request to a catalog or its login server, bounded in time and size.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Part } from '../../../shared/formats/iceberg/document.ts';
import { parseJson } from '../../../shared/formats/iceberg/exact-json.ts';

const TIMEOUT_MS = 60_000;
const MAX_REPLY_BYTES = 128 << 20;
const MAX_ATTEMPTS = 4;
const FIRST_PAUSE_MS = 100;
const MAX_PAUSE_MS = 5000;
const PASSING_STATUSES = [429, 500, 502, 503, 504];

export interface Request {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

export interface Reply {
  /** 0 if no whole reply came. */
  readonly status: number;
  /** Absent if the body is no JSON object. */
  readonly json?: Part;
  /** Why there is no reply, or where a redirect leads. */
  readonly fault?: string;
  /** How long to wait before trying again. Absent if that would not help. */
  readonly retryAfterMs?: number;
}

class OverLimit extends Error {}

async function textOf({ body }: Response, maxBytes: number): Promise<string> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of body ?? []) {
    size += piece.length;
    if (size > maxBytes) throw new OverLimit(`its reply is over ${maxBytes / 2 ** 20} MiB`);
    pieces.push(piece);
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}

function objectIn(text: string): Part | undefined {
  try {
    return text.trimStart().startsWith('{') ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function replyOf({ status, headers }: Response, text: string, url: URL): Reply {
  const target = URL.parse(headers.get('location') ?? '', url.href);
  if (status >= 300 && status < 400 && target) {
    return { status, fault: `it redirects to ${target.origin}${target.pathname}` };
  }
  const askedMs = Number(headers.get('retry-after')) * 1000 || 0;
  const retryAfterMs = PASSING_STATUSES.includes(status) ? askedMs : undefined;
  return { status, json: objectIn(text), retryAfterMs };
}

function silence(error: unknown): Reply {
  if (error instanceof OverLimit) return { status: 0, fault: error.message };
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  const { message, code } = Object(cause);
  return { status: 0, fault: String(message || code).split('\n')[0], retryAfterMs: 0 };
}

/** Throws only if it is canceled. A redirect is never followed, so credentials go nowhere else. */
export async function exchange(
  { url, signal, ...request }: Request,
  { timeoutMs = TIMEOUT_MS, maxBytes = MAX_REPLY_BYTES } = {},
): Promise<Reply> {
  signal?.throwIfAborted();
  const ending = new AbortController();
  const cancel = () => ending.abort();
  const late = () => ending.abort(new OverLimit(`it did not answer in ${timeoutMs / 1000} s`));
  const timer = setTimeout(late, timeoutMs);
  signal?.addEventListener('abort', cancel);
  try {
    const headers = { accept: 'application/json', 'user-agent': 'shoal', ...request.headers };
    const options = { ...request, headers, signal: ending.signal };
    const response = await fetch(url, { ...options, redirect: 'manual' });
    return replyOf(response, await textOf(response, maxBytes), url);
  } catch (error) {
    signal?.throwIfAborted();
    return silence(error);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

/** Longer after each failure, and uneven, so that those who failed together do not return together. */
export async function backOff(failures: number, signal?: AbortSignal, leastMs = 0): Promise<void> {
  const pauseMs = Math.max(FIRST_PAUSE_MS * 2 ** (failures - 1) * (0.5 + Math.random()), leastMs);
  await sleep(Math.min(pauseMs, MAX_PAUSE_MS), undefined, { signal }).catch(() =>
    signal?.throwIfAborted(),
  );
}

/** For a request that does no harm if it arrives twice. */
export async function exchangeWithRetries(request: Request): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    const reply = await exchange(request);
    if (reply.retryAfterMs === undefined || attempt === MAX_ATTEMPTS) return reply;
    await backOff(attempt, request.signal, reply.retryAfterMs);
  }
}
