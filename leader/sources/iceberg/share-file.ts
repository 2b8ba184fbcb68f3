// The leader opens no data file, yet the nodes must be able to share a large one.

import type { ContentFile } from '../../../shared/formats/iceberg/model.ts';
import type { UnopenedSplit } from '../../../shared/formats/parquet/scan-spec.ts';

export type Share = Pick<UnopenedSplit, 'share' | 'weight'>;

/** The usual row group of Shoal's files, whose manifests give no offsets. */
const ROW_GROUP_ROWS = 122_880;

/** About the row that each row group starts at, taking rows to be of one size. */
function rowGroupStarts({ rows, size, splitOffsets = [] }: ContentFile): number[] {
  const isSound = splitOffsets.every(
    (offset, at) => offset > (splitOffsets[at - 1] ?? -1) && offset < size,
  );
  if (splitOffsets.length > 0 && isSound) {
    const [first] = splitOffsets;
    return splitOffsets.map((offset) => Math.round(((offset - first) / (size - first)) * rows));
  }
  const step = Math.max(ROW_GROUP_ROWS, Math.ceil(rows / 1024));
  return Array.from({ length: Math.ceil(rows / step) }, (_, at) => at * step);
}

/**
 * Runs of row groups, of `leastRows` or more. A share ends midway between two guessed starts, so
 * that a rough guess still parts them; a wrong one only makes the shares uneven.
 */
export function shareFile(file: ContentFile, leastRows: number): Share[] {
  const starts = file.rows < leastRows * 2 ? [] : rowGroupStarts(file);
  const shares: Share[] = [];
  let [start, firstRow] = [0, 0];
  for (let group = 1; group < starts.length; group++) {
    if (starts[group] - firstRow < leastRows) continue;
    const end = Math.ceil((starts[group - 1] + starts[group]) / 2);
    shares.push({ share: { start, end }, weight: starts[group] - firstRow });
    [start, firstRow] = [end, starts[group]];
  }
  if (shares.length === 0) return [{ weight: file.rows }];
  return [
    ...shares,
    { share: { start, end: Number.MAX_SAFE_INTEGER }, weight: file.rows - firstRow },
  ];
}
