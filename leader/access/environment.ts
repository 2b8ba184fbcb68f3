import { readFileSync } from 'node:fs';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

type Variable =
  'SHOAL_ADMIN_PASSWORD' | 'SHOAL_CLUSTER_SECRET' | 'SHOAL_PASSWORD' | 'SHOAL_REDIS_PASSWORD';

/** The variable's value, or the line in the file that its `_FILE` twin names. No flag gives one. */
export function secretVariable(name: Variable): string | undefined {
  const { [name]: value, [`${name}_FILE`]: path } = process.env;
  if (!path) return value || undefined;
  if (value) throw new ShoalError('invalidParameterValue', `set ${name} or ${name}_FILE, not both`);
  const text = read(name, path).replace(/[\r\n]+$/, '');
  if (text.trim() !== '') return text;
  throw new ShoalError('invalidParameterValue', `the file that ${name}_FILE names is empty`);
}

/** The path is not shown, since it may be the secret itself, in the wrong variable. */
function read(name: Variable, path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ShoalError('ioError', `cannot read the file that ${name}_FILE names (${code})`);
  }
}

/** Refuses to listen beyond loopback without each of these. */
export function requireSecrets(host: string, given: Partial<Record<Variable, string>>): void {
  const missing = Object.entries(given).flatMap(([name, value]) => (value ? [] : [name]));
  if (missing.length === 0) return;
  const message = `listening on ${host}, which is not loopback, needs ${missing.join(' and ')}`;
  throw new ShoalError('invalidAuthorization', message, {
    hint: `Set ${missing[0]}, or name a file in ${missing[0]}_FILE.`,
  });
}
