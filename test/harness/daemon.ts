import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { type CommandOptions, spawnShoal } from './cli.ts';

/** Starts `shoal serve` or `shoal compute`, for a test of how it ends, and waits until it is ready. */
export async function startDaemon(args: readonly string[], options?: CommandOptions) {
  const child = spawnShoal(args, options);
  // Every descendant inherits standard error, so it closes only when the last of them has exited.
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([stderr]) => ({
    status: child.exitCode,
    stderr,
  }));
  const [line] = await Promise.race([
    once(child.stdout, 'data'),
    ended.then(({ stderr }) => Promise.reject(new Error(`shoal ended early:\n${stderr}`))),
  ]);
  return {
    child,
    address: String(line)
      .trim()
      .replace(/^ready \w+=/, ''),
    ended,
  };
}
