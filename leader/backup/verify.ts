import { TABLES_FOLDER } from '../catalog/own-paths.ts';
import { damagedInBackup, filesOf, type RestorePoint, type SavedFile } from './format.ts';
import { filesUnder, type Place } from './place.ts';
import { forEachFile, measure } from './transfer.ts';

const MENDING =
  'Another --point may not need it. Once it is gone, a backup copies it again if the warehouse has it.';

/** One listing finds the files that are missing or cut short, before any is read. */
export async function checkPresence(backup: Place, point: RestorePoint): Promise<void> {
  const stored = await filesUnder(backup, TABLES_FOLDER);
  const faults = filesOf(point).flatMap(({ name, size }) => {
    const path = `${backup.root}/${name}`;
    const found = stored.get(path)?.size;
    if (found === undefined) return [{ path, fault: 'is missing' }];
    return found === size
      ? []
      : [{ path, fault: `is damaged: it has ${found} bytes, not ${size}` }];
  });
  if (faults.length === 0) return;
  const [{ path, fault }, ...others] = faults;
  const rest = others.length > 0 ? ` (the first of ${faults.length} such files)` : '';
  throw damagedInBackup(path, fault + rest, MENDING);
}

export function checkContent({ root }: Place, saved: SavedFile, found: SavedFile): void {
  if (found.sha256 === saved.sha256) return;
  throw damagedInBackup(
    `${root}/${saved.name}`,
    'is damaged: its checksum does not match',
    MENDING,
  );
}

/** All the checks of a restore, with nothing written. */
export async function verify(backup: Place, point: RestorePoint): Promise<void> {
  await checkPresence(backup, point);
  await forEachFile(filesOf(point), async (file) =>
    checkContent(backup, file, await measure(backup, file)),
  );
}
