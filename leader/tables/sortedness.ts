import type { LiveFile } from '../../shared/formats/iceberg/model.ts';
import type { Value } from '../../shared/pruning/zone.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { groupFiles, isData, partitionKey, sumRows } from './live-files.ts';

/** Data files whose ranges of the sort key overlap one another's, and no other file's. */
export interface Stretch {
  readonly files: readonly LiveFile[];
  readonly unsortedRows: number;
}

/** The files of one statement share a sequence number, and are as few and as sorted as can be. */
export const writeOf = ({ sequence }: LiveFile) => String(sequence);

/** The rows that VACUUM has yet to merge into the order of the sort key. */
export function unsortedRows(files: readonly LiveFile[], sortKey: readonly number[]): number {
  return [...groupFiles(files.filter(isData), partitionKey).values()]
    .flatMap((partition) => stretchesOf(partition, sortKey))
    .reduce((sum, stretch) => sum + stretch.unsortedRows, 0);
}

/** Cuts the data files of one partition into stretches, in the order of the key. */
export function stretchesOf(files: readonly LiveFile[], sortKey: readonly number[]): Stretch[] {
  if (sortKey.length === 0) return files.map((file) => ({ files: [file], unsortedRows: 0 }));
  const isSorted = ({ sortedBy }: LiveFile) => sortKey.every((id, at) => sortedBy[at] === id);
  return overlapping(files, sortKey).map((group) => {
    const writes = [...groupFiles(group.filter(isSorted), writeOf).values()];
    const sorted = writes.reduce((most, write) => Math.max(most, sumRows(write)), 0);
    return { files: group, unsortedRows: sumRows(group) - sorted };
  });
}

function overlapping(files: readonly LiveFile[], sortKey: readonly number[]) {
  const ranges = files.flatMap((file) => {
    const { lower, upper } = file.metrics.get(sortKey[0]) ?? {};
    return lower === undefined || upper === undefined ? [] : [{ file, lower, upper }];
  });
  if (ranges.length < files.length) return [files];
  // Files that meet at one value may still be out of order in the key's later columns.
  const leastGap = sortKey.length > 1 ? 1 : 0;
  const groups: { files: LiveFile[]; upper: Value }[] = [];
  ranges.sort((a, b) => compareDatums(a.lower, b.lower) || compareDatums(a.upper, b.upper));
  for (const { file, lower, upper } of ranges) {
    const last = groups.at(-1);
    if (last && compareDatums(lower, last.upper) < leastGap) {
      last.files.push(file);
      if (compareDatums(upper, last.upper) > 0) last.upper = upper;
    } else groups.push({ files: [file], upper });
  }
  return groups.map((group) => group.files);
}
