// Snapshot isolation for one table: what a transaction did, against what was committed meanwhile.

import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { LiveFile } from '../../shared/formats/iceberg/model.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import { isData } from './live-files.ts';
import type { NetChange } from './net-change.ts';
import { type DeletedRows, decodeDeletes, mayPointInto } from './position-deletes.ts';
import type { TableFolder } from './table-folder.ts';
import { PARALLEL_READS, type TableVersion } from './table-version.ts';

/** A transaction began at `base`, and the table has gone on to `current`. */
interface Race {
  readonly tableName: string;
  readonly folder: TableFolder;
  readonly base: TableVersion;
  readonly current: TableVersion;
}

export function conflict(tableName: string, cause: string): ShoalError {
  const message = `could not serialize access to table "${tableName}": a concurrent transaction ${cause}`;
  return new ShoalError('serializationFailure', message, { hint: 'Run the transaction again.' });
}

/** The change as it applies to the current version. It throws if the two cannot both stand. */
export async function rebase(net: NetChange, race: Race): Promise<NetChange> {
  const { tableName, base, current } = race;
  if (net.overwrites) {
    if (base.properties.rowsSequence === current.properties.rowsSequence) return net;
    throw conflict(tableName, 'changed its rows');
  }
  const [then, now] = await Promise.all([filesOf(base), filesOf(current)]);
  const replaced = then.filter(({ path }) => net.removed.has(path));
  const targets = then.filter(({ recordedPath }) => net.deletedFrom.has(recordedPath));
  const live = await undoCompactions(now, targets, race);
  if (missing([...replaced, ...targets], live).length > 0) {
    throw conflict(tableName, 'replaced its rows');
  }
  const theirs = missing(live, then);
  if (deletesOf(replaced, theirs).length > 0) throw conflict(tableName, 'deleted rows');
  if (await overlap(deletesOf(targets, net.added), deletesOf(targets, theirs), race)) {
    throw conflict(tableName, 'deleted or updated the same rows');
  }
  return {
    ...net,
    added: [...missing(live, now), ...net.added],
    removed: new Set([...net.removed, ...missing(now, live).map(({ path }) => path)]),
  };
}

/**
 * Positions mean nothing in the files that VACUUM has made of the targets, so its work is undone,
 * the latest first. Its old files are still there, because the transaction can see them.
 */
async function undoCompactions(
  files: readonly LiveFile[],
  targets: readonly LiveFile[],
  { folder, base, current }: Race,
): Promise<readonly LiveFile[]> {
  let live = files;
  let version = current;
  while (version.name !== base.name && missing(targets, live).length > 0) {
    const earlier = await folder.version(defined(version.properties.landmarks.at(-1), 'parent'));
    if (version.operation === 'replace') {
      const [before, after] = await Promise.all([filesOf(earlier), filesOf(version)]);
      const made = missing(after, before);
      if (missing(made, live).length === 0 && deletesOf(made, live).length === 0) {
        const others = missing(live, made);
        live = [...others, ...missing(missing(before, after), others)];
      }
    }
    version = earlier;
  }
  return live;
}

const filesOf = async (version: TableVersion) => (await version.contents()).files;

/** Those of `files` that are not among `others`. */
function missing(files: readonly LiveFile[], others: readonly LiveFile[]): LiveFile[] {
  const paths = new Set(others.map(({ path }) => path));
  return files.filter(({ path }) => !paths.has(path));
}

/** The delete files among `others` that may point into any of `files`. */
function deletesOf(files: readonly LiveFile[], others: readonly LiveFile[]): LiveFile[] {
  const data = files.filter(isData);
  return others.filter((each) => !isData(each) && data.some((file) => mayPointInto(each, file)));
}

async function overlap(ours: LiveFile[], theirs: LiveFile[], { folder }: Race): Promise<boolean> {
  if (theirs.length === 0) return false;
  const read = async (files: LiveFile[]) => {
    const rows: DeletedRows = new Map();
    await mapBounded(files, PARALLEL_READS, async ({ path }) =>
      decodeDeletes(await folder.read(path), rows),
    );
    return rows;
  };
  const [a, b] = await Promise.all([read(ours), read(theirs)]);
  return [...a].some(([path, positions]) => [...positions].some((at) => b.get(path)?.has(at)));
}
