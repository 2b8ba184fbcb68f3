// A task is sent, and taken apart by its node, on every run. These keep it from growing with the data.

import { assert } from '../../shared/errors/assert.ts';
import {
  isParquetScan,
  type ScannedFile,
  type UnopenedSplit,
} from '../../shared/formats/parquet/scan-spec.ts';
import type { ScanSpec } from '../../shared/task/scan-spec.ts';

/** Makes one split of the neighbouring shares of a file that have come to one node. */
export function withSharesJoined(spec: ScanSpec): ScanSpec {
  if (!isParquetScan(spec) || !spec.table) return spec;
  const splits: UnopenedSplit[] = [];
  for (const split of spec.splits) {
    assert(split.rowGroup === undefined, "a table's splits are unopened");
    const last = splits.at(-1);
    const { file, share, weight } = split;
    if (last?.file === file && share && last.share?.end === share.start) {
      const joined = { start: last.share.start, end: share.end };
      splits[splits.length - 1] = { ...last, share: joined, weight: last.weight + weight };
    } else splits.push(split);
  }
  return { ...spec, splits };
}

/** For a node that has been sent them. If it has dropped one since, it reads that from the file. */
export function withoutFooters(spec: ScanSpec): ScanSpec {
  if (!isParquetScan(spec) || spec.table) return spec;
  // Splits of one file must still share one object.
  const files = new Map<ScannedFile, ScannedFile>();
  const splits = spec.splits.map((split) => {
    const { file } = split;
    if (!file.tail || file.tail.length === file.size) return split;
    const bare = files.get(file) ?? { ...file, tail: undefined };
    files.set(file, bare);
    return { ...split, file: bare };
  });
  return { ...spec, splits };
}
