import type { LeaderOptions } from '../server/leader.ts';
import { exitOnSignals } from './exit.ts';
import { print } from './output.ts';
import { startOwnLeader } from './target.ts';

/** `shoal serve`. Only a signal ends it, and that is a success. */
export async function serve(options: LeaderOptions): Promise<never> {
  exitOnSignals(0);
  const { address } = await startOwnLeader(options);
  await print(`ready flight=${address}\n`);
  return new Promise(() => {});
}
