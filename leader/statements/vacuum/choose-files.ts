import type { LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { Vacuum } from '../../sql/ast-vacuum.ts';
import { groupFiles, isData, partitionKey, sumRows } from '../../tables/live-files.ts';
import { mayPointInto } from '../../tables/position-deletes.ts';
import { stretchesOf, unsortedRows, writeOf } from '../../tables/sortedness.ts';

const SMALL_FILE_BYTES = 16 << 20;

/** The reasons for which files are rewritten. */
export interface Aims {
  readonly deletes: boolean;
  readonly sorts: boolean;
  /** Small files, and those that the manifests still place where the warehouse used to be. */
  readonly tidies: boolean;
}

/** What the statement asks for, less what the table meets already. */
export function aimsOf(
  { deletes, sorts, percent }: Vacuum,
  files: readonly LiveFile[],
  sortKey: readonly number[],
): Aims {
  const tolerated = (sumRows(files.filter(isData)) * (100 - percent)) / 100;
  return {
    deletes: deletes && sumRows(files.filter((file) => !isData(file))) > tolerated,
    sorts: sorts && unsortedRows(files, sortKey) > tolerated,
    tidies: sorts && percent === 100,
  };
}

/** For each partition that needs work, the data and delete files that a rewrite replaces. */
export function chooseFiles(
  files: readonly LiveFile[],
  sortKey: readonly number[],
  aims: Aims,
): Map<string, LiveFile[]> {
  const chosen = new Map<string, LiveFile[]>();
  for (const [key, partition] of groupFiles(files, partitionKey)) {
    const replaced = chooseInPartition(partition, sortKey, aims);
    if (replaced.length > 0) chosen.set(key, replaced);
  }
  return chosen;
}

/**
 * A partition that is rewritten at all loses all its deletes. So no delete file outlives a data
 * file that it points into, and any compaction can be undone by itself.
 */
function chooseInPartition(files: LiveFile[], sortKey: readonly number[], aims: Aims): LiveFile[] {
  const data = files.filter(isData);
  const deletes = files.filter((file) => !isData(file));
  const stretches = stretchesOf(data, aims.sorts || aims.tidies ? sortKey : []);
  const isSmall = ({ size }: LiveFile) => size < SMALL_FILE_BYTES;
  const isMoved = ({ path, recordedPath }: LiveFile) => path !== recordedPath;
  const needsWork =
    (aims.deletes && deletes.length > 0) ||
    (aims.sorts && stretches.some((stretch) => stretch.unsortedRows > 0)) ||
    (aims.tidies && (new Set(data.filter(isSmall).map(writeOf)).size > 1 || data.some(isMoved)));
  if (!needsWork) return [];

  const mustGo = (file: LiveFile) =>
    (aims.tidies && (isSmall(file) || isMoved(file))) ||
    deletes.some((each) => mayPointInto(each, file));
  const going = stretches.map((stretch) => stretch.unsortedRows > 0 || stretch.files.some(mustGo));
  // New files span the range of the old ones, so whatever lies between those goes too.
  if (sortKey.length > 0 && (aims.sorts || aims.tidies)) {
    going.fill(true, going.indexOf(true), going.lastIndexOf(true) + 1);
  }
  return [...stretches.filter((_, at) => going[at]).flatMap((each) => each.files), ...deletes];
}
