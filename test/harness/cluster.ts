import { once } from 'node:events';
import { type Connection, type ConnectOptions, connect } from '../../leader/client/connection.ts';
import { textRows } from '../../leader/client/rows.ts';
import type { Parameter } from '../../leader/session/session.ts';
import { type Environment, spawnShoal } from './cli.ts';
import type { Row } from './compare.ts';
import { tempDir } from './temp.ts';

export interface ClusterOptions {
  readonly nodes: number;
  readonly slices: number;
  /** More flags for `shoal serve`; they override the defaults. */
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
}

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;

/** The shapes that every answer is checked on: shared memory alone, and the network alone. */
export const SHAPES = [
  { nodes: 1, slices: 2 },
  { nodes: 3, slices: 1 },
];

/** Makes a cluster plan again at the least surprise, as it would not for small tables. */
export const EAGER = { SHOAL_ADAPT_EAGERLY: '1' };

/** Makes a cluster run kernels as WebAssembly from their first row. */
export const LOWERED = { SHOAL_WASM_KERNELS: 'always' };

/** Runs a statement to its end. */
export async function fetchAll(
  connection: Connection,
  sql: string,
  parameters?: readonly Parameter[],
) {
  const result = await connection.query(sql, parameters);
  const rows: Row[] = [];
  for await (const row of textRows(result)) rows.push(row);
  const { columns, rowsAffected } = result;
  return { columns, rows, rowsAffected, statistics: result.statistics() };
}

/** Starts a real `shoal serve` on a free port. `query` and `rows` share one session. */
export async function startCluster({ nodes, slices, args = [], env, cwd }: ClusterOptions) {
  const shape = ['--nodes', `${nodes}`, '--slices', `${slices}`];
  const ports = ['--port', '0', '--pg-port', '0', '--http-port', '0'];
  const child = spawnShoal(['serve', ...shape, ...ports, '--data', tempDir(), ...args], {
    env,
    cwd,
  });
  const exited = once(child, 'exit');
  let output = '';
  const address = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk) => {
        output += chunk;
        const ready = /^ready flight=(\S+).*\n/m.exec(output);
        if (ready) resolve(ready[1]);
      });
    }
    child.once('close', () => reject(new Error(`shoal serve ended early:\n${output}`)));
  });

  const connections: Connection[] = [];
  async function open(options?: ConnectOptions) {
    const connection = await connect(`grpc://${address}`, options);
    connections.push(connection);
    return connection;
  }
  let session: Promise<Connection> | undefined;
  async function query(sql: string, parameters?: readonly Parameter[]) {
    session ??= open();
    return fetchAll(await session, sql, parameters);
  }

  return {
    address,
    pgPort: Number(/ postgres=\S+:(\d+)\s/.exec(output)?.[1]),
    consoleUrl: String(/ console=(\S+)/.exec(output)?.[1]),
    pid: Number(child.pid),
    /** Gives the status and the signal. */
    exited,
    connect: open,
    query,
    rows: async (sql: string, parameters?: readonly Parameter[]) =>
      (await query(sql, parameters)).rows,
    /** All that the leader and its nodes have printed. */
    output: () => output,
    async stop() {
      // A test may have closed a connection, or ended the leader, itself.
      await Promise.allSettled(connections.map((connection) => connection.close()));
      child.kill();
      await exited;
    },
  };
}
