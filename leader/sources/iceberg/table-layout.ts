import type { TableSketch } from '../../../shared/statistics/table-sketch.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { bucketColumn } from '../../catalog/stored-columns.ts';
import type { TableLayout } from '../../profile/document.ts';
import type { FileSet } from './file-set.ts';

/** What a profile tells of how one state of a table is stored. */
export function tableLayout(
  table: TableDefinition,
  files: FileSet,
  sketch: TableSketch | undefined,
): TableLayout {
  const { schema, name, columns, distribution, sortKey } = table;
  const distKey = bucketColumn(table)?.name;
  const keyless = distribution.style === 'all' ? 'all' : 'even';
  return {
    table: { schema, name },
    distStyle: distKey === undefined ? keyless : 'key',
    distKey,
    sortKey: sortKey.flatMap((field) => columns.find(({ id }) => id === field)?.name ?? []),
    fullestBucketShare: distKey === undefined ? undefined : fullestBucketShare(files),
    writes: new Set(files.data.map(({ file }) => file.sequence)).size,
    analyzedRows: sketch?.rows ?? 0,
  };
}

function fullestBucketShare({ data, storedRows }: FileSet): number {
  const rows = new Map<number | undefined, number>();
  for (const { bucket, file } of data) rows.set(bucket, (rows.get(bucket) ?? 0) + file.rows);
  return Math.max(0, ...rows.values()) / Math.max(storedRows, 1);
}
