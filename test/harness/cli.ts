import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';

export type Environment = Record<string, string | undefined>;

export interface CommandOptions {
  readonly input?: string | Uint8Array;
  readonly env?: Environment;
  readonly cwd?: string;
}

const running = new Set<ChildProcessWithoutNullStreams>();
process.once('exit', () => {
  for (const child of running) child.kill();
});

/** Starts the built `shoal` command. The developer's own SHOAL_* settings do not reach it. */
export function spawnShoal(args: readonly string[], { env, cwd }: CommandOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SHOAL_'));
  const main = createRequire(import.meta.url).resolve('#cli');
  const child = spawn(process.execPath, [main, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), SHOAL_CHECK_PLANS: '1', ...env },
  });
  running.add(child);
  child.once('exit', () => running.delete(child));
  return child;
}

/** Runs the `shoal` command to its end. */
export async function shoal(args: readonly string[], options: CommandOptions = {}) {
  const child = spawnShoal(args, options);
  child.stdin.end(options.input);
  return outcomeOf(child);
}

export async function outcomeOf(child: ChildProcessWithoutNullStreams) {
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: child.exitCode, stdout, stderr };
}
