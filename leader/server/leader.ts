import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../shared/errors/message-of.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import { dialledAddress, isLoopback, plainHost, reachableHost } from '../../shared/rpc/address.ts';
import {
  DEFAULT_DRAIN_TIMEOUT_MS,
  DEFAULT_HEARTBEAT_TIMEOUT_MS,
} from '../../shared/rpc/cluster-protocol.ts';
import { readTls, type TlsFiles } from '../../shared/rpc/tls.ts';
import { dataRoot } from '../../shared/storage/data-root.ts';
import { requireSecrets, secretVariable } from '../access/environment.ts';
import { type NodeOptions, sizeNode } from '../cluster/node-size.ts';
import { OwnNode } from '../cluster/own-node.ts';
import { leaderSecret, randomSecret, secretFromEnvironment } from '../cluster/secret.ts';
import type { HistoryOptions } from '../history/history.ts';
import type { WorkloadOptions } from '../session/warehouse.ts';
import type { HttpPort } from './http/listener.ts';
import type { OptionalPort } from './optional-port.ts';
import type { LeaderServices } from './services.ts';

const { warn } = log;

export interface LeaderOptions extends NodeOptions, TlsFiles {
  /** How many compute nodes to start as children of this process. */
  readonly nodes: number;
  readonly host: string;
  readonly port: number;
  /** Without one, it does not speak PostgreSQL's protocol. */
  readonly postgres?: OptionalPort;
  /** Without one, it has no console, metrics or HTTP health checks. */
  readonly http?: HttpPort;
  /** Without one, the warehouse is in a temporary folder that goes when the leader does. */
  readonly dataDir?: string;
  /** The host at which other nodes reach its own. */
  readonly advertise?: string;
  readonly maxConnections?: number;
  readonly adminPassword?: string;
  readonly secret?: string;
  readonly redisUrl?: string;
  readonly workload?: WorkloadOptions;
  readonly history?: HistoryOptions;
  /** How long a node may be silent before it is dropped. */
  readonly heartbeatTimeoutMs?: number;
  /** How long statements get to finish, when the leader or one of its nodes drains. */
  readonly drainTimeoutMs?: number;
}

export interface Leader {
  /** Where clients and nodes dial it. */
  readonly address: string;
  readonly postgresAddress?: string;
  readonly consoleUrl?: string;
  /** Refuses new statements, and gives those that have begun time to end. `close` comes next. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** Resolves once its own nodes have joined. If it fails, it leaves nothing running. */
export async function startLeader(options: LeaderOptions): Promise<Leader> {
  const { port, redisUrl, dataDir } = options;
  const { heartbeatTimeoutMs = DEFAULT_HEARTBEAT_TIMEOUT_MS } = options;
  const { drainTimeoutMs = DEFAULT_DRAIN_TIMEOUT_MS } = options;
  const { host, advertise, ...guards } = exposureOf(options);
  const sizes = Array.from({ length: options.nodes }, () => sizeNode(options, options.nodes));
  const lastingRoot = dataDir === undefined ? undefined : dataRoot(dataDir);
  const lastingSecret = options.secret || (await leaderSecret(dataDir));
  const secret = lastingSecret ?? randomSecret();
  if (redisUrl !== undefined && lastingSecret === undefined) {
    warn('without --data or SHOAL_CLUSTER_SECRET, no other leader can reuse the code in Redis');
  }

  const root = lastingRoot ?? temporaryFolder();
  const nodes = sizes.map((size) => {
    const settings = { secret, host, port: 0, advertise, tls: guards.tls, isChild: true };
    return new OwnNode({ ...settings, ...size, drainTimeoutMs }, warn);
  });
  function onLost(address: string): void {
    for (const node of nodes) void node.expectBack(address, heartbeatTimeoutMs);
  }
  let isServing = false;
  let services: LeaderServices | undefined;
  async function close(): Promise<void> {
    await Promise.all([services?.close(), ...nodes.map((node) => node.stop())]);
    if (lastingRoot === undefined) await rm(root, { recursive: true, force: true, maxRetries: 3 });
  }

  try {
    // Loaded only now, so that the nodes start up while the leader's own code does.
    const { startServices } = await import('./services.ts');
    services = await startServices({
      ...guards,
      workload: options.workload,
      history: options.history,
      isLasting: lastingRoot !== undefined,
      postgres: options.postgres,
      http: options.http,
      host,
      advertise,
      port,
      root,
      secret,
      redisUrl,
      heartbeatTimeoutMs,
      isServing: () => isServing,
      warn,
      onLost,
    });
    const { address, postgresAddress, consoleUrl, drain } = services;
    await Promise.all(nodes.map((node) => node.join(dialledAddress(address))));
    isServing = true;
    const leave = () => {
      isServing = false;
      return drain(drainTimeoutMs);
    };
    return { address, postgresAddress, consoleUrl, drain: leave, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Where it listens and what guards it there. Throws if that would leave it open to a network. */
function exposureOf(options: LeaderOptions) {
  const host = plainHost(options.host);
  const adminPassword = options.adminPassword || secretVariable('SHOAL_ADMIN_PASSWORD');
  const tls = readTls(options);
  if (!isLoopback(host)) {
    const secret = options.secret || secretFromEnvironment();
    requireSecrets(host, { SHOAL_ADMIN_PASSWORD: adminPassword, SHOAL_CLUSTER_SECRET: secret });
    if (!tls) warn(`without --tls-cert, rows and passwords travel to ${host} unencrypted`);
  }
  const advertise = reachableHost(plainHost(options.advertise ?? host));
  return { host, advertise, adminPassword, tls, maxConnections: options.maxConnections };
}

function temporaryFolder(): string {
  try {
    return dataRoot(mkdtempSync(join(tmpdir(), 'shoal-')));
  } catch (error) {
    throw new ShoalError('ioError', `cannot make a temporary folder: ${messageOf(error)}`, {
      hint: 'Set TMPDIR to a folder that you can write to, or give --data.',
    });
  }
}
