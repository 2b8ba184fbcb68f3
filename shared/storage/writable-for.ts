import { ShoalError } from '../errors/shoal-error.ts';
import { localWritable } from './local-writable.ts';
import { publicPath } from './public-path.ts';
import { S3Writable } from './s3/s3-writable.ts';
import type { Access } from './storage.ts';
import { isRemote } from './storage-for.ts';
import type { WritableStorage } from './writable.ts';

export function writableStorageFor(path: string, access: Access): WritableStorage {
  if (!isRemote(path)) return localWritable;
  if (/^s3:/i.test(path)) return new S3Writable(access);
  throw new ShoalError('featureNotSupported', `Shoal cannot write to "${publicPath(path)}"`, {
    hint: 'Give an s3:// URL, or a path that every node can see.',
  });
}
