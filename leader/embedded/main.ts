// The leader that the API's `open` starts. It lasts as long as the channel to its parent.

import { type ErrorData, ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Leader, type LeaderOptions, startLeader } from '../server/leader.ts';

/** The answer to the parent's one message, which is the leader's options. */
export type LaunchReport = { readonly address: string } | { readonly error: ErrorData };

let starting: Promise<Leader> | undefined;
let isStopping = false;

function report(message: LaunchReport): void {
  // If the parent is gone, `stop` is on its way.
  process.send?.(message, () => {});
}

async function stop(): Promise<void> {
  if (isStopping) return;
  isStopping = true;
  await Promise.allSettled([starting?.then((leader) => leader.close())]);
  process.exit(0);
}

process.once('message', (options: LeaderOptions) => {
  starting = startLeader(options);
  starting.then(
    ({ address }) => report({ address }),
    (error) => report({ error: ShoalError.from(error).toData() }),
  );
});
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.once(event, stop);
