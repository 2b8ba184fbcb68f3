import { partitionZone } from '../../shared/formats/iceberg/partition-zone.ts';
import {
  type ParquetScanSpec,
  rowsInShare,
  type UnopenedSplit,
} from '../../shared/formats/parquet/scan-spec.ts';
import { columnOfField } from '../../shared/formats/parquet/table-spec.ts';
import { zoneCounter } from '../../shared/pruning/key-range.ts';
import { mayMatch, type Predicate } from '../../shared/pruning/predicate.ts';
import { UNKNOWN_ZONE } from '../../shared/pruning/zone.ts';
import type { Counters } from '../../shared/task/stream-report.ts';

/** If a table's file is ruled out by its partition or its manifest's bounds, the rows that go. */
export function skipTableFile(
  { file, share }: UnopenedSplit,
  predicate: Predicate,
  { table, columns }: ParquetScanSpec,
): Counters | undefined {
  const { member, trusted } = file;
  if (!table || !member) return undefined;
  const rows = rowsInShare(member, share);
  const zoneOf = (column: number) => (trusted && member.zones?.[column]) || UNKNOWN_ZONE;
  if (!mayMatch(predicate, zoneOf)) {
    return { [zoneCounter(predicate, zoneOf, columnOfField(table.origins, member.sortKey))]: rows };
  }
  const isElsewhere = member.partition.some((part) => {
    const source = columnOfField(table.origins, part.sourceId);
    return !mayMatch(predicate, (column) =>
      column === source ? partitionZone(part, columns[column].type) : UNKNOWN_ZONE,
    );
  });
  return isElsewhere ? { RowsStatsFiltered: rows } : undefined;
}
