import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { isRemote } from '../../../shared/storage/storage-for.ts';
import type { Name } from '../../sql/ast.ts';
import { LOAD_ERRORS_FOLDER } from './load-errors.ts';

const OWN_NAMES = ['catalog/', 'tables/', 'temp/', `${LOAD_ERRORS_FOLDER}/`, 'cluster-secret'];

function withSlashOf(given: string, path: string): string {
  return given.endsWith('/') && !path.endsWith('/') ? `${path}/` : path;
}

/** The same on every node. A last slash stays, since it makes a prefix a folder. */
export function absolutePath({ text, offset }: Name): string {
  if (text === '' || text.includes('\0')) {
    throw new ShoalError('invalidParameterValue', 'this is not a file path', { offset });
  }
  if (isRemote(text)) return text.replace(/^s3:\/\/([^/]*)\/?/i, 's3://$1/');
  return withSlashOf(text.replace(/(?<=^|\/)\.\.?$/, '/'), resolve(text));
}

/** With the links followed in as much of it as exists. */
function withoutLinks(path: string): string {
  if (isRemote(path)) return path;
  const real = existsSync(path)
    ? realpathSync(path)
    : join(withoutLinks(dirname(path)), basename(path));
  return withSlashOf(path, real);
}

/** An export that `removes` the files under its prefix may not lie above the warehouse either. */
export function refuseWarehouse(path: string, root: string, removes: boolean): void {
  const real = withoutLinks(path);
  const touches = OWN_NAMES.map((name) => withoutLinks(`${root}/${name}`)).some(
    (own) => `${real}/`.startsWith(own) || (removes && own.startsWith(real)),
  );
  if (!touches) return;
  const message = `an export to "${path}" could harm the warehouse's own files`;
  throw new ShoalError('insufficientPrivilege', message, { hint: 'Choose a path outside --data.' });
}
