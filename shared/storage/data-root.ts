import { resolve } from 'node:path';
import { ShoalError } from '../errors/shoal-error.ts';
import { publicPath } from './public-path.ts';
import { parseS3Path, pathOf, SCHEME } from './s3/address.ts';
import { isRemote } from './storage-for.ts';

/** What `--data` names, as it is the same for every process: absolute, and without a last slash. */
export function dataRoot(given: string): string {
  if (!isRemote(given)) return resolve(given);
  if (given.toLowerCase().startsWith(SCHEME)) return pathOf(parseS3Path(given)).replace(/\/+$/, '');
  const message = `--data must be a folder or an s3:// URL, not "${publicPath(given)}"`;
  throw new ShoalError('invalidParameterValue', message);
}
