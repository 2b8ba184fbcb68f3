// What becomes of the files that a write's nodes have stored. Nodes leave an export's files as
// drafts, and only the leader names them: a node that was given up, and wakes, cannot add a file to
// the export, nor replace or remove one of a later run's.

import { dirname } from 'node:path';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import { quietStorageFor, removeQuietly } from '../../shared/storage/remove-quietly.ts';
import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import type { WrittenFile } from '../../shared/task/write-spec.ts';
import type { WriteTarget } from '../plan/write.ts';
import type { QueryRun } from './query-run.ts';

const FILES_AT_ONCE = 32;

/** All of the drafts, or none. */
export async function publishFiles(files: readonly WrittenFile[], run: QueryRun): Promise<void> {
  // A cancel must not come between a file's getting its name and our knowing it.
  const access = { secrets: run.secrets, signal: new AbortController().signal, counters: {} };
  const failures: unknown[] = [];
  const outcomes = await mapBounded(files, FILES_AT_ONCE, async (file) => {
    const { path, draft } = file;
    if (!draft || failures.length > 0 || run.signal.aborted) return file;
    try {
      await writableStorageFor(path, access).resume(path, draft).finish();
      return { ...file, draft: undefined };
    } catch (error) {
      failures.push(error);
      return file;
    }
  });
  if (outcomes.every(({ draft }) => !draft)) return;
  await discardFiles(outcomes, run);
  run.checkCanceled();
  throw failures[0];
}

export async function discardFiles(files: readonly WrittenFile[], run: QueryRun): Promise<void> {
  await removeQuietly(
    files.filter(({ draft }) => !draft),
    run.secrets,
  );
  if (files.length === 0) return;
  const storage = quietStorageFor(files[0].path, run.secrets);
  await mapBounded(files, FILES_AT_ONCE, async ({ path, draft }) => {
    if (draft) await storage.resume(path, draft).abort();
  });
}

/** A lost node has told nobody of its files, but each has the run's id in its name. */
export async function removeStrays(target: WriteTarget, run: QueryRun): Promise<void> {
  if (target.kind === 'analyze') return;
  const isDeep = target.kind === 'export' && target.partitionBy.length > 0;
  const folder = folderOf(target);
  await quietStorageFor(folder, run.secrets)
    .removeWrittenBy(run.id, folder, isDeep)
    .catch(() => {});
}

function folderOf(target: Exclude<WriteTarget, { kind: 'analyze' }>): string {
  if (target.kind !== 'export') return target.folder;
  return dirname('file' in target.to ? target.to.file : `${target.to.prefix}0`);
}
