import { formatAddress } from '../../shared/rpc/address.ts';
import { createServer, listen } from '../../shared/rpc/server.ts';
import { Signer } from '../../shared/rpc/signer.ts';
import { Membership } from '../cluster/membership.ts';
import { CachingCompiler } from '../compile/caching-compiler.ts';
import { startEsbuild, stopEsbuild } from '../compile/esbuild.ts';
import { RedisCodeCache } from '../compile/redis-code-cache.ts';
import { Warehouse } from '../session/warehouse.ts';
import { addFlightService } from './flight/service.ts';

export interface ServiceOptions {
  readonly host: string;
  readonly port: number;
  readonly secret: string;
  readonly redisUrl?: string;
  warn(message: string): void;
}

export interface LeaderServices {
  readonly address: string;
  close(): Promise<void>;
}

/** The leader without its child nodes: the warehouse, and the one port for clients and nodes. */
export async function startServices(options: ServiceOptions): Promise<LeaderServices> {
  const { host, redisUrl, warn } = options;
  const signer = new Signer(options.secret);
  const redis =
    redisUrl === undefined ? undefined : await RedisCodeCache.open(redisUrl, signer, warn);
  startEsbuild();
  const compiler = new CachingCompiler({ redis, checkHits: process.env.SHOAL_CHECK_PLANS === '1' });

  const server = createServer();
  const cluster = new Membership(server, signer, warn);
  const warehouse = new Warehouse({ cluster, compiler });
  const flight = addFlightService(server, () => warehouse.openSession());

  async function close(): Promise<void> {
    flight.close();
    cluster.close();
    server.forceShutdown();
    await Promise.all([redis?.close(), stopEsbuild()]);
  }

  try {
    return { address: formatAddress(host, await listen(server, host, options.port)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
