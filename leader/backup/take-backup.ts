// A backup only reads the warehouse, and takes no lock on either side. It lists the backup, then
// reads the catalog, copies what that leads to, and last of all adds the next restore point.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { CatalogLog } from '../catalog/catalog-log.ts';
import { BACKUP_LABEL } from '../catalog/first-entry.ts';
import { entryPath } from '../catalog/log-file.ts';
import { TABLES_FOLDER } from '../catalog/own-paths.ts';
import { decodeLabel, encodeLabel, type RestorePoint } from './format.ts';
import { filesUnder, firstFile, type Place, refuseOverlap } from './place.ts';
import { type NumberedPoint, Points } from './points.ts';
import { type Reclaimed, reclaim } from './reclaim.ts';
import { TableSaver } from './table-saver.ts';
import type { Tally } from './transfer.ts';

/** Each copies only what the one before lacked, so they soon get short. */
const MAX_ROUNDS = 100;

export interface BackupReport {
  readonly point: NumberedPoint;
  readonly copied: Tally;
  /** To be called once the user knows of the point, which stands whatever becomes of this. */
  reclaim(keep: number): Promise<Reclaimed>;
}

export async function takeBackup(
  source: Place,
  backup: Place,
  warn: (message: string) => void,
): Promise<BackupReport> {
  refuseOverlap(source, backup);
  const log = await openLog(source, warn);
  await claim(backup, log.warehouseId);
  const points = new Points(backup);
  const copied = { files: 0, bytes: 0 };
  // It starts again only when another backup has finished first, and then builds on that one.
  for (;;) {
    const { numbers, next } = await points.list();
    const last = numbers.at(-1);
    const base = last === undefined ? undefined : await points.read(last);
    if (last !== undefined && !base) continue;
    const stored = await filesUnder(backup, TABLES_FOLDER);
    await log.refresh();
    if (base) await refuseDiverged(log, base, backup);
    const saver = new TableSaver(source, backup, stored, base?.tables ?? [], copied);
    const point = { ...(await saveNewest(log, saver)), number: next };
    if (!(await points.add(point))) continue;
    return { point, copied, reclaim: (keep) => reclaim(points, point, stored, keep) };
  }
}

/** Opening a log would start a warehouse where there is none. */
async function openLog({ root, storage }: Place, warn: (message: string) => void) {
  if (await storage.get(entryPath(root, 0))) return CatalogLog.open(root, storage, warn);
  throw new ShoalError('undefinedFile', `there is no warehouse in "${root}"`, {
    hint: 'Give the --data that its leader has.',
  });
}

/** Labels an empty place as this warehouse's backup, and refuses any that is something else. */
async function claim(backup: Place, warehouseId: string): Promise<void> {
  const { root, storage } = backup;
  const path = `${root}/${BACKUP_LABEL}`;
  const refusal = (holds: string) =>
    new ShoalError('duplicateFile', `cannot back up to "${root}": it holds ${holds}`, {
      hint: 'Give --to a new or empty place, or an earlier backup of this warehouse.',
    });
  // Looked for first: if it is the work of another backup, the label was there before it.
  const occupant = await firstFile(backup);
  if (!occupant && (await storage.putIfAbsent(path, encodeLabel({ warehouseId })))) return;
  if (await storage.get(entryPath(root, 0))) throw refusal('a warehouse');
  const label = await storage.get(path);
  if (!label) throw refusal(`other files, such as "${occupant}"`);
  if (decodeLabel(label, path).warehouseId === warehouseId) return;
  throw refusal('the backup of another warehouse');
}

/** The points of a backup make one line of history, which `reclaim` relies on. */
async function refuseDiverged(log: CatalogLog, base: NumberedPoint, { root }: Place) {
  const { sequence, transaction } = base.catalog;
  if ((await log.readEntry(sequence))?.transaction === transaction) return;
  if ((await log.readEntry(1))?.restores === transaction) return;
  const cause = `its restore point ${base.number} has commits that this copy of the warehouse lacks`;
  throw new ShoalError('objectNotInPrerequisiteState', `cannot back up to "${root}": ${cause}`, {
    hint: 'A copy that has gone its own way, or was restored from an older point, needs a --to of its own.',
  });
}

/** If VACUUM removes a file of the commit that is being saved, a later commit takes its place. */
async function saveNewest(log: CatalogLog, saver: TableSaver): Promise<RestorePoint> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { warehouseId, bucketCount, sequence, transaction, known } = log;
    const takenMs = Date.now();
    const catalog = { sequence, transaction, changes: known.live() };
    const tables = await saver.save(catalog.changes.filter(({ location }) => location));
    if (tables) return { warehouseId, takenMs, bucketCount, catalog, tables };
    await log.refresh();
  }
  const message = `VACUUM removed files before they could be copied, ${MAX_ROUNDS} times in a row`;
  throw new ShoalError('serializationFailure', message, {
    hint: 'Give it a longer snapshot_retention, and run the backup again.',
  });
}
