import type { Dispatcher } from 'undici';
import type { Access } from '../storage.ts';
import type { Reply } from './origin.ts';

/** What may wait for a slow reader before the socket is paused. */
const MAX_WAITING_BYTES = 1024 * 1024;
/** An unwanted body this short is let through, which keeps the connection. */
const MAX_DRAINED_BYTES = 16 * 1024;
const UNWANTED = new Error('the body is not wanted');

/** A signal searches its listeners on every change, so it gets one for all its calls. */
const callsBySignal = new WeakMap<AbortSignal, Set<HttpCall>>();

function callsOf(signal: AbortSignal): Set<HttpCall> {
  const known = callsBySignal.get(signal);
  if (known) return known;
  const calls = new Set<HttpCall>();
  callsBySignal.set(signal, calls);
  signal.addEventListener('abort', () => {
    for (const call of calls) call.cancel();
  });
  return calls;
}

/**
 * One request and its reply. A scan makes thousands of small ones, for which undici's streams cost
 * more than the bytes, so this is a handler of its lowest interface.
 */
export class HttpCall implements Dispatcher.DispatchHandlers, Reply {
  status = 0;
  readonly body = this.pieces();
  private headers: readonly Buffer[] = [];
  private readonly waiting: Buffer[] = [];
  private waitingBytes = 0;
  private isComplete = false;
  private failure: Error | undefined;
  private abort: ((reason: Error) => void) | undefined;
  private resume: (() => void) | undefined;
  private wake: (() => void) | undefined;

  /** `explain` makes of a failure what the reader is to see. */
  constructor(
    private readonly access: Access,
    private readonly explain: (error: Error) => unknown,
  ) {
    callsOf(access.signal).add(this);
  }

  async answered(): Promise<Reply> {
    while (this.status === 0) await this.change();
    return this;
  }

  header(name: string): string | undefined {
    const { headers } = this;
    for (let at = 0; at < headers.length; at += 2) {
      const matches = headers[at].length === name.length && `${headers[at]}`.toLowerCase() === name;
      if (matches) return headers[at + 1].toString();
    }
    return undefined;
  }

  discard(): void {
    if (!(Number(this.header('content-length')) <= MAX_DRAINED_BYTES)) this.cancel();
  }

  /** Takes effect at once, also while the request still waits for a connection. */
  cancel(): void {
    if (this.isComplete) return;
    this.onError(UNWANTED);
    this.abort?.(UNWANTED);
  }

  onConnect(abort: (reason: Error) => void): void {
    this.abort = abort;
    if (this.failure) abort(this.failure);
  }

  onHeaders(status: number, headers: Buffer[], resume: () => void): boolean {
    // Below 200, the real answer is yet to come.
    if (status < 200) return true;
    this.status = status;
    this.headers = headers;
    this.resume = resume;
    this.wake?.();
    return true;
  }

  onData(piece: Buffer): boolean {
    this.access.counters.BytesRead += piece.length;
    this.waiting.push(piece);
    this.waitingBytes += piece.length;
    this.wake?.();
    return this.waitingBytes < MAX_WAITING_BYTES;
  }

  onComplete(): void {
    this.isComplete = true;
    this.settle();
  }

  onError(error: Error): void {
    this.failure ??= error;
    this.settle();
  }

  private settle(): void {
    callsOf(this.access.signal).delete(this);
    this.wake?.();
  }

  private change(): Promise<void> {
    if (this.failure) throw this.explain(this.failure);
    return new Promise((wake) => {
      this.wake = wake;
    });
  }

  private demand(): Promise<void> {
    const isPaused = this.waitingBytes >= MAX_WAITING_BYTES;
    const changed = this.change();
    this.waitingBytes = 0;
    if (isPaused) this.resume?.();
    return changed;
  }

  private async *pieces(): AsyncIterable<Uint8Array> {
    try {
      for (;;) {
        const piece = this.waiting.shift();
        if (piece) yield piece;
        else if (this.isComplete) return;
        else await this.demand();
      }
    } finally {
      this.cancel();
    }
  }
}
