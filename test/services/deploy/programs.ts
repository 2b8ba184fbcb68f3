import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

export const run = promisify(execFile);

/** An environment that .ci/run makes. */
export function condaPrefix(name: string): string {
  const prefix = resolve('.cache/conda', name);
  if (!existsSync(prefix)) throw new Error(`${prefix} is missing. Install it as .ci/run does.`);
  return prefix;
}

/** A user's shell: the settings of this checkout's npm script, and of Shoal, are not in it. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const isOwn = (name: string) =>
    /^(SHOAL_|GIT_|npm_config_local_prefix|NODE_(ENV|PATH))/.test(name);
  const inherited = Object.entries(process.env).filter(([name]) => !isOwn(name));
  return {
    ...Object.fromEntries(inherited),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
}
