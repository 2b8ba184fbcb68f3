// A restored warehouse has a new log of two entries. Entry 1, with the whole catalog, is written
// first and claims the place. No leader opens it without entry 0, which is written last.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import { checkConditionalWrites } from '../catalog/first-entry.ts';
import { decodeLogFile, encodeLogFile, entryPath } from '../catalog/log-file.ts';
import { TABLES_FOLDER } from '../catalog/own-paths.ts';
import { SECRET_FILE } from '../cluster/secret.ts';
import { filesOf } from './format.ts';
import { filesUnder, firstFile, type Place, refuseOverlap } from './place.ts';
import { type NumberedPoint, Points } from './points.ts';
import { copyFile, forEachFile, measure, type Tally } from './transfer.ts';
import { checkContent, checkPresence } from './verify.ts';

export interface RestoreReport {
  readonly point: NumberedPoint;
  readonly copied: Tally;
}

export async function restore(
  backup: Place,
  target: Place,
  wanted: number | undefined,
): Promise<RestoreReport> {
  const { root, storage } = target;
  refuseOverlap(backup, target);
  const points = new Points(backup);
  const point = await points.choose(wanted);
  await checkPresence(backup, point);
  await claim(target, point, points);
  if (isRemote(root)) await checkConditionalWrites(root, storage);

  const present = await filesUnder(target, TABLES_FOLDER);
  const copied = { files: 0, bytes: 0 };
  await forEachFile(filesOf(point), async (file) => {
    const isPresent = present.get(`${root}/${file.name}`)?.size === file.size;
    if (isPresent && (await measure(target, file)).sha256 === file.sha256) return;
    await copyFile(backup, target, file, (found) => checkContent(backup, file, found));
    copied.files++;
    copied.bytes += file.size;
  });

  // The warehouse keeps its id, which is the salt of its secrets' key.
  const { warehouseId: transaction, bucketCount } = point;
  const first = encodeLogFile({ sequence: 0, transaction, bucketCount, changes: [] });
  if (await storage.putIfAbsent(entryPath(root, 0), first)) return { point, copied };
  throw occupied(root, 'a warehouse that another process has just made');
}

/** Takes an empty place, or one that an interrupted restore of the same point has left. */
async function claim(target: Place, point: NumberedPoint, points: Points): Promise<void> {
  const { root, storage } = target;
  const { transaction: restores, changes } = point.catalog;
  const path = entryPath(root, 1);
  if (await storage.get(entryPath(root, 0))) throw occupied(root, 'a warehouse');
  const occupant = await firstFile(target, `${root}/${SECRET_FILE}`);
  const entry = { sequence: 1, transaction: randomUUID(), previous: point.warehouseId };
  const bytes = encodeLogFile({ ...entry, restores, changes });
  if (!occupant && (await storage.putIfAbsent(path, bytes))) return;
  const found = await storage.get(path);
  const begun = found && decodeLogFile(found, path).restores;
  if (begun === restores) return;
  if (!begun) throw occupied(root, `other files, such as "${occupant}"`);
  const number = await numberOfPoint(points, begun);
  const [what, how] = number
    ? [`point ${number}`, `--point ${number}`]
    : ['another backup', 'its --from'];
  const hint = `Finish that with ${how}, or remove all that is there.`;
  throw occupied(root, `an unfinished restore of ${what}`, hint);
}

async function numberOfPoint(points: Points, transaction: string): Promise<number | undefined> {
  for (const number of (await points.restorable()).reverse()) {
    if ((await points.read(number))?.catalog.transaction === transaction) return number;
  }
  return undefined;
}

function occupied(root: string, holds: string, hint = 'Give --data a new or empty place.') {
  const message = `cannot restore to "${root}": it holds ${holds}`;
  return new ShoalError('duplicateFile', message, { hint });
}
