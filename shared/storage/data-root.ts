import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ShoalError } from '../errors/shoal-error.ts';
import { publicPath } from './public-path.ts';
import { parseS3Path, pathOf, SCHEME } from './s3/address.ts';
import { isRemote } from './storage-for.ts';

/** What `--data` names, as it is the same for every process: absolute, and without a last slash. */
export function dataRoot(given: string, flag = '--data'): string {
  if (given.toLowerCase().startsWith(SCHEME)) return pathOf(parseS3Path(given)).replace(/\/+$/, '');
  // With a slash missing, an S3 URL would name a local folder.
  if (isRemote(given) || /^s3:/i.test(given)) throw refusal(flag, `"${publicPath(given)}"`);
  if (existsSync(given) && !statSync(given).isDirectory())
    throw refusal(flag, `the file "${given}"`);
  return resolve(given);
}

function refusal(flag: string, what: string): ShoalError {
  const message = `${flag} must be a folder or an s3:// URL, not ${what}`;
  return new ShoalError('invalidParameterValue', message);
}
