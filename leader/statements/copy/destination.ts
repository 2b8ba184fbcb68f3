import { resolve } from 'node:path';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { withoutLinks, withSlashOf } from '../../../shared/storage/fence.ts';
import { isRemote } from '../../../shared/storage/storage-for.ts';
import { ownPaths } from '../../catalog/own-paths.ts';
import type { Name } from '../../sql/ast.ts';

/** The same on every node. A last slash stays, since it makes a prefix a folder. */
export function absolutePath({ text, offset }: Name): string {
  if (text === '' || text.includes('\0')) {
    throw new ShoalError('invalidParameterValue', 'this is not a file path', { offset });
  }
  if (isRemote(text)) return text.replace(/^s3:\/\/([^/]*)\/?/i, 's3://$1/');
  return withSlashOf(text.replace(/(?<=^|\/)\.\.?$/, '/'), resolve(text));
}

/** A write that `removes` the files under its prefix may not lie above the warehouse either. */
export function touchesWarehouse(path: string, root: string, removes: boolean): boolean {
  const real = withoutLinks(path);
  return ownPaths(root)
    .map(withoutLinks)
    .some((own) => `${real}/`.startsWith(own) || (removes && own.startsWith(real)));
}

export function refuseWarehouse(path: string, root: string, removes: boolean): void {
  if (!touchesWarehouse(path, root, removes)) return;
  const message = `an export to "${path}" could harm the warehouse's own files`;
  throw new ShoalError('insufficientPrivilege', message, { hint: 'Choose a path outside --data.' });
}
