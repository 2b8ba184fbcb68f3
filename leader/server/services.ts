import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatAddress } from '../../shared/rpc/address.ts';
import { ConnectionLimit } from '../../shared/rpc/connection-limit.ts';
import { addHealthService } from '../../shared/rpc/health.ts';
import { createServer, listen } from '../../shared/rpc/server.ts';
import { Signer } from '../../shared/rpc/signer.ts';
import type { TlsSettings } from '../../shared/rpc/tls.ts';
import { Membership } from '../cluster/membership.ts';
import { CachingCompiler } from '../compile/caching-compiler.ts';
import { startEsbuild, stopEsbuild } from '../compile/esbuild.ts';
import { RedisCodeCache } from '../compile/redis-code-cache.ts';
import type { HistoryOptions } from '../history/history.ts';
import { dataPlace, Warehouse, type WorkloadOptions } from '../session/warehouse.ts';
import { addFlightService } from './flight/service.ts';
import { HttpListener, type HttpPort } from './http/listener.ts';
import type { OptionalPort } from './optional-port.ts';
import { PostgresListener } from './postgres/listener.ts';

/** For sessions to clear up. To be cut short harms nothing, so a stalled store is not waited for. */
const CLOSE_GRACE_MS = 3000;

export interface ServiceOptions {
  readonly workload?: WorkloadOptions;
  readonly history?: HistoryOptions;
  readonly host: string;
  readonly port: number;
  readonly postgres?: OptionalPort;
  readonly http?: HttpPort;
  readonly advertise?: string;
  /** Of --data. */
  readonly root: string;
  readonly isLasting: boolean;
  readonly secret: string;
  readonly adminPassword?: string;
  /** With it, every listener takes TLS alone. */
  readonly tls?: TlsSettings;
  readonly maxConnections?: number;
  readonly redisUrl?: string;
  readonly heartbeatTimeoutMs: number;
  isServing(): boolean;
  warn(message: string): void;
  /** The node at this address has been dropped. */
  onLost(address: string): void;
}

export interface LeaderServices {
  readonly address: string;
  readonly postgresAddress?: string;
  readonly consoleUrl?: string;
  drain(timeoutMs: number): Promise<void>;
  close(): Promise<void>;
}

/** The leader without its child nodes: the warehouse, and the ports for Flight, PostgreSQL and HTTP. */
export async function startServices(options: ServiceOptions): Promise<LeaderServices> {
  const { host, redisUrl, warn } = options;
  const signer = new Signer(options.secret);
  const redis =
    redisUrl === undefined ? undefined : await RedisCodeCache.open(redisUrl, signer, warn);
  startEsbuild();
  const compiler = new CachingCompiler({ redis, checkHits: process.env.SHOAL_CHECK_PLANS === '1' });

  const connections = new ConnectionLimit(options.maxConnections);
  const server = createServer({ tls: options.tls, connections });
  addHealthService(server, options.isServing);
  const place = dataPlace(options.root);
  const cluster = new Membership(server, { ...options, signer, place });
  let closeWarehouse: (() => Promise<void>) | undefined;

  async function close(): Promise<void> {
    const closing = closeWarehouse?.();
    cluster.close();
    server.forceShutdown();
    await Promise.all([closing, redis?.close(), stopEsbuild()]);
  }

  try {
    const { secret: clusterSecret, adminPassword } = options;
    const warehouse = await Warehouse.open({
      ...options.workload,
      history: options.history,
      isLasting: options.isLasting,
      cluster,
      compiler,
      place,
      clusterSecret,
      adminPassword,
      warn,
    });
    const flight = addFlightService(
      server,
      (login) => warehouse.openSession(login),
      warehouse.logins,
    );
    const postgres =
      options.postgres &&
      new PostgresListener({ ...options.postgres, warehouse, connections, tls: options.tls });
    const http =
      options.http && new HttpListener({ ...options, ...options.http, warehouse, connections });
    closeWarehouse = async () => {
      const closed = Promise.all([flight.close(), postgres?.close(), http?.close()]).then(() =>
        warehouse.close(),
      );
      await Promise.race([closed, sleep(CLOSE_GRACE_MS, undefined, { ref: false })]);
    };
    const drain = async (timeoutMs: number) => {
      const deadline = AbortSignal.timeout(timeoutMs);
      const expiry = once(deadline, 'abort');
      await warehouse.drain(deadline);
      // The last rows may still be on their way, and the server waits for the nodes' calls too.
      cluster.close();
      const sent = [
        new Promise((done) => server.tryShutdown(done)),
        postgres?.empty(),
        http?.empty(),
      ];
      await Promise.race([Promise.all(sent), expiry]);
    };
    const address = formatAddress(host, await listen(server, host, options.port));
    const postgresAddress = await postgres?.listen(host);
    return { address, postgresAddress, consoleUrl: await http?.listen(), drain, close };
  } catch (error) {
    await close();
    throw error;
  }
}
