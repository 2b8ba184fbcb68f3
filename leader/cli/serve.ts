import { log } from '../../shared/log/log.ts';
import type { Leader, LeaderOptions } from '../server/leader.ts';
import { exitOnSignals } from './exit.ts';
import { print } from './output.ts';
import { startOwnLeader } from './target.ts';

interface ServeOptions extends LeaderOptions {
  readonly pgPort: number;
  readonly isPgPortGiven: boolean;
}

/** `shoal serve`. Only a signal ends it, and that is a success. */
export async function serve({ pgPort, isPgPortGiven, ...options }: ServeOptions): Promise<never> {
  let leader: Leader | undefined;
  exitOnSignals(0, () => leader?.drain());
  // Servers that differ only in --port run side by side. With --port 0 that is clearly the intent.
  const warn = ({ message }: Error) => {
    if (options.port !== 0) log.warn(`${message}. For PostgreSQL clients, give --pg-port`);
  };
  const postgres = { port: pgPort, onUnavailable: isPgPortGiven ? undefined : warn };
  leader = await startOwnLeader({
    ...options,
    history: { ...options.history, onFault: log.warn },
    postgres,
  });
  const { address, postgresAddress } = leader;
  // A script that names no --pg-port may take the rest of the line for Flight's address.
  const showsPostgres = postgresAddress && (isPgPortGiven || process.stdout.isTTY);
  await print(`ready flight=${address}${showsPostgres ? ` postgres=${postgresAddress}` : ''}\n`);
  return new Promise(() => {});
}
