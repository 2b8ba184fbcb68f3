import { readCertificates } from '../../shared/rpc/tls.ts';
import { secretVariable } from '../access/environment.ts';
import type { Connection } from '../client/connection.ts';
import type { NodeOptions } from '../cluster/node-size.ts';
import type { Leader, LeaderOptions } from '../server/leader.ts';
import { atExit } from './exit.ts';

/** A leader that is running, or the shape of a cluster to start. */
export type Target = { readonly user?: string } & (
  | { readonly url: string; readonly tlsCa?: string }
  | Pick<LeaderOptions, 'nodes' | 'dataDir' | 'history' | keyof NodeOptions>
);

/** Starts a leader in this process, which stops it and its nodes on the way out. */
export async function startOwnLeader(options: LeaderOptions): Promise<Leader> {
  const { startLeader } = await import('../server/leader.ts');
  const starting = startLeader(options);
  atExit(async () => (await starting).close());
  return starting;
}

/** A session that lasts as long as the command. */
export async function openTarget(target: Target): Promise<Connection> {
  const isOwn = !('url' in target);
  const password =
    secretVariable('SHOAL_PASSWORD') ??
    (isOwn ? secretVariable('SHOAL_ADMIN_PASSWORD') : undefined);
  const tls = !isOwn && target.tlsCa ? { ca: readCertificates(target.tlsCa) } : undefined;
  const url =
    'url' in target
      ? target.url
      : (await startOwnLeader({ ...target, host: '127.0.0.1', port: 0 })).address;
  const { connect } = await import('../client/connection.ts');
  const connection = await connect(url, { user: target.user, password, tls });
  atExit(() => connection.close());
  return connection;
}
