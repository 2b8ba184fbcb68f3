// Entry 0 is what makes a place a warehouse.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import { decodeLogFile, encodeLogFile, entryPath } from './log-file.ts';
import { DEFAULT_SCHEMA } from './objects.ts';

const BUCKET_COUNT = 16;
/** The file that marks a place as a backup. On S3 a leader has keys only for its own folders. */
export const BACKUP_LABEL = 'catalog/backup.jsonl';

/** Gives the first entry, which is another leader's if that one was quicker. */
export async function createWarehouse(root: string, storage: WritableStorage): Promise<Uint8Array> {
  const path = entryPath(root, 0);
  if (await storage.get(`${root}/${BACKUP_LABEL}`)) {
    throw new ShoalError('wrongObjectType', `"${root}" is a backup, not a warehouse`, {
      hint: 'Make a warehouse of it in another place, with shoal restore.',
    });
  }
  // With tables or later entries about, a new log would make orphans of them.
  const second = await storage.get(entryPath(root, 1));
  const isUsed = second || (await hasFiles(storage, `${root}/tables`));
  if (!isUsed) {
    if (isRemote(root)) await checkConditionalWrites(root, storage);
    const [id, transaction] = [randomUUID(), randomUUID()];
    const object = { kind: 'schema', id, name: DEFAULT_SCHEMA } as const;
    const changes = [{ id, object, definedBy: transaction }];
    const bytes = encodeLogFile({ sequence: 0, transaction, bucketCount: BUCKET_COUNT, changes });
    if (await storage.putIfAbsent(path, bytes)) return bytes;
  }
  const bytes = await storage.get(path);
  if (bytes) return bytes;
  if (second && decodeLogFile(second, entryPath(root, 1)).restores) {
    throw new ShoalError(
      'objectNotInPrerequisiteState',
      `the restore to "${root}" has not finished`,
      {
        hint: 'Run shoal restore again, and it goes on from where it was.',
      },
    );
  }
  const message = `"${root}" holds tables or log entries, but "${path}" is missing`;
  throw new ShoalError('dataCorrupted', message, {
    hint: 'Copy all of the warehouse again, or run shoal restore. A new one needs a --data of its own.',
  });
}

/** Some stores ignore If-None-Match, and on them one commit could overwrite another. */
export async function checkConditionalWrites(
  root: string,
  storage: WritableStorage,
): Promise<void> {
  const path = `${root}/catalog/challenge-${randomUUID()}`;
  await storage.put(path, Buffer.from('first'));
  const overwrites = await storage.putIfAbsent(path, Buffer.from('second'));
  await storage.remove([path]);
  if (!overwrites) return;
  const message = `the store of "${root}" ignores If-None-Match, which commits depend on`;
  throw new ShoalError('featureNotSupported', message, { hint: 'Upgrade it, or use a folder.' });
}

async function hasFiles(storage: WritableStorage, folder: string): Promise<boolean> {
  return !(await storage.walk(folder)[Symbol.asyncIterator]().next()).done;
}
