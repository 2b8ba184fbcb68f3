import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/** One connection through a relay. */
export interface Line {
  /** Nothing passes any more, and neither end is told. */
  isSilent: boolean;
  /** What an observer wants to remember of it. */
  readonly notes: Set<string>;
}

export interface RelayOptions {
  readonly host?: string;
  readonly port?: number;
  /** A port of 127.0.0.1, asked for at each connection. */
  target(): number;
  /** Sees each chunk, which waits for it. `isReply` if it comes from the target. */
  observe?(chunk: Buffer, isReply: boolean, line: Line): Promise<void> | void;
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/** Passes TCP connections on, until it is told to cut them. */
export async function startRelay({ host = '127.0.0.1', port = 0, target, observe }: RelayOptions) {
  const lines = new Map<Line, () => void>();
  let isRefusing = false;

  async function pass(from: Socket, to: Socket, isReply: boolean, line: Line) {
    for await (const chunk of from) {
      await observe?.(chunk, isReply, line);
      if (!line.isSilent && !to.destroyed) to.write(chunk);
    }
  }

  const server = createServer({ noDelay: true }, (caller) => {
    if (isRefusing) return void caller.destroy();
    const callee = connect({ host: '127.0.0.1', port: target(), noDelay: true });
    const line = { isSilent: false, notes: new Set<string>() };
    const cut = () => {
      lines.delete(line);
      for (const socket of [caller, callee]) socket.destroy();
    };
    lines.set(line, cut);
    const end = () => {
      if (line.isSilent) return;
      lines.delete(line);
      for (const socket of [caller, callee]) socket.destroySoon();
    };
    pass(caller, callee, false, line).then(end, end);
    pass(callee, caller, true, line).then(end, end);
  });
  await once(server.listen(port, host), 'listening');

  const reset = () => {
    for (const cut of lines.values()) cut();
  };
  return {
    port: server.address().port,
    lines: () => [...lines.keys()],
    /** Closes the connections that there are. */
    reset,
    /** Drops all that is sent on the connections that there are. */
    silence() {
      for (const line of lines.keys()) line.isSilent = true;
    },
    /** Closes them, and each new one until `mend`. */
    refuse() {
      isRefusing = true;
      reset();
    },
    mend() {
      isRefusing = false;
      for (const [line, cut] of lines) if (line.isSilent) cut();
    },
    stop() {
      server.close();
      reset();
    },
  };
}
