import { once } from 'node:events';
import { Agent, createServer, type RequestListener, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** A request that the proxy has seen. */
export interface Passage {
  readonly method: string;
  readonly url: string;
  readonly headers: Record<string, string | string[] | undefined>;
  /** Of the reply's body, so far. */
  bytes: number;
  open: boolean;
}

/**
 * A reset before the server hears the request, a reset after it has acted (`lost`), a reply that never
 * comes, half a body, or a reply of the proxy's own.
 */
export type Fault =
  | 'reset'
  | 'lost'
  | 'stall'
  | 'short'
  | { readonly status: number; readonly body?: string; readonly headers?: Record<string, string> };

export type TestProxy = Awaited<ReturnType<typeof startProxy>>;

/** An HTTP server on a free port of loopback. */
export async function startServer(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    async stop() {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  };
}

/** Stands before a loopback server: delays each request, counts what passes, and injects faults. */
export async function startProxy(target: number, { delayMs = 0 } = {}) {
  const agent = new Agent({ keepAlive: true });
  const state = {
    delayMs,
    passages: [] as Passage[],
    mostAtOnce: 0,
    /** Asked about each request. It may also just wait, or change the store. */
    fault: (_: Passage): Fault | undefined | Promise<Fault | undefined> => undefined,
  };
  let atOnce = 0;

  const server = await startServer(async (incoming, reply) => {
    const { method = 'GET', url = '/', headers } = incoming;
    const passage: Passage = { method, url, headers, bytes: 0, open: true };
    state.passages.push(passage);
    state.mostAtOnce = Math.max(state.mostAtOnce, ++atOnce);
    reply.once('close', () => {
      atOnce--;
      passage.open = false;
    });
    if (state.delayMs > 0) await sleep(state.delayMs);
    const fault = await state.fault(passage);
    if (fault === 'stall' || !passage.open) return;
    if (fault === 'reset') return void incoming.socket.resetAndDestroy();
    if (typeof fault === 'object') {
      return void reply.writeHead(fault.status, fault.headers).end(fault.body);
    }

    const onward = request({ host: '127.0.0.1', port: target, method, path: url, headers, agent });
    onward.on('error', () => reply.destroy());
    onward.once('response', (answer) => {
      reply.once('close', () => answer.destroy());
      if (fault === 'lost') return void answer.resume().once('end', () => reply.destroy());
      reply.writeHead(Number(answer.statusCode), answer.headers);
      if (fault === 'short') {
        answer.once('data', (piece) => {
          passage.bytes = piece.length >> 1;
          reply.write(piece.subarray(0, passage.bytes), () => reply.destroy());
        });
        return;
      }
      answer.on('data', (piece) => {
        passage.bytes += piece.length;
      });
      answer.on('error', () => reply.destroy()).pipe(reply);
    });
    incoming.pipe(onward);
  });

  return Object.assign(state, {
    port: server.port,
    url: server.url,
    requests: () => state.passages.length,
    bytes: () => state.passages.reduce((sum, { bytes }) => sum + bytes, 0),
    /** Forgets what has passed, and injects no more faults. */
    reset() {
      Object.assign(state, { passages: [], mostAtOnce: 0, fault: () => undefined });
    },
    async stop() {
      await server.stop();
      agent.destroy();
    },
  });
}
