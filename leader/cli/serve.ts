import { log } from '../../shared/log/log.ts';
import type { Leader, LeaderOptions } from '../server/leader.ts';
import { exitOnSignals } from './exit.ts';
import { print } from './output.ts';
import { startOwnLeader } from './target.ts';
import { tuneV8 } from './tune-v8.ts';

interface ServeOptions extends LeaderOptions {
  readonly pgPort: number;
  readonly isPgPortGiven: boolean;
  readonly httpPort: number;
  readonly isHttpPortGiven: boolean;
  readonly httpAllowHost?: readonly string[];
}

/** `shoal serve`. Only a signal ends it, and that is a success. */
export async function serve(options: ServeOptions): Promise<never> {
  const { pgPort, isPgPortGiven, httpPort, isHttpPortGiven, httpAllowHost = [] } = options;
  let leader: Leader | undefined;
  exitOnSignals(0, () => leader?.drain());
  // Servers that differ only in --port run side by side. With --port 0 that is clearly the intent.
  const doWithout = (remedy: string) => (error: Error) => {
    if (options.port !== 0) log.warn(`${error.message}. ${remedy}`);
  };
  const postgres = {
    port: pgPort,
    onUnavailable: isPgPortGiven ? undefined : doWithout('For PostgreSQL clients, give --pg-port'),
  };
  const http = {
    port: httpPort,
    allowedHosts: httpAllowHost,
    onUnavailable: isHttpPortGiven ? undefined : doWithout('For the console, give --http-port'),
  };
  const history = { ...options.history, onFault: log.warn };
  leader = await startOwnLeader({ ...options, history, postgres, http });
  // Only now, since a change of flags makes V8 refuse the cached code of Node's own modules.
  tuneV8();
  // A script may take the rest of the line for the address of the last port that it named.
  const shown = (name: string, address: string | undefined, isGiven: boolean) =>
    address && (isGiven || process.stdout.isTTY) ? ` ${name}=${address}` : '';
  const others =
    shown('postgres', leader.postgresAddress, isPgPortGiven) +
    shown('console', leader.consoleUrl, isHttpPortGiven);
  await print(`ready flight=${leader.address}${others}\n`);
  return new Promise(() => {});
}
