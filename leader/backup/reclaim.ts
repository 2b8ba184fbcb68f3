// The only code that removes anything from a backup. It needs no lock: a file that was in the backup
// before a point's catalog was read, and is not in that point, is one that no later commit has.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { StoredEntry } from '../../shared/storage/writable.ts';
import { filesOf, type RestorePoint } from './format.ts';
import type { NumberedPoint, Points } from './points.ts';
import { type Tally, tallyOf } from './transfer.ts';

/** A file that no point has had may be the draft of a backup that is still running. */
const STRAY_MS = 24 * 60 * 60 * 1000;

export interface Reclaimed extends Tally {
  readonly points: number;
}

/** Retires all but `keep` points. `stored` must have been listed before `newest` was taken. */
export async function reclaim(
  points: Points,
  newest: NumberedPoint,
  stored: ReadonlyMap<string, StoredEntry>,
  keep: number,
): Promise<Reclaimed> {
  const { root, storage } = points.place;
  const pathsOf = (point: RestorePoint | undefined) =>
    point ? filesOf(point).map(({ name }) => `${root}/${name}`) : [];
  const earlier = (await points.list()).numbers.filter((number) => number < newest.number);
  const retiring = earlier.splice(0, Math.max(earlier.length - (keep - 1), 0));

  const unused = new Map(stored);
  for (const path of pathsOf(newest)) unused.delete(path);
  for (const number of earlier) {
    for (const path of pathsOf(await points.read(number))) unused.delete(path);
  }
  const released = new Set<string>();
  for (const number of retiring) {
    for (const path of pathsOf(await points.read(number).catch(unlessDamaged))) released.add(path);
    await points.retire(number);
  }
  const going = [...unused.values()].filter(
    ({ path, modifiedMs }) => released.has(path) || modifiedMs < Date.now() - STRAY_MS,
  );
  await storage.remove(going.map(({ path }) => path));
  return { points: retiring.length, ...tallyOf(going) };
}

function unlessDamaged(error: unknown): undefined {
  if (error instanceof ShoalError && error.condition === 'dataCorrupted') return undefined;
  throw error;
}
