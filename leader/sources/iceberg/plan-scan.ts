import type { Field } from '../../../shared/formats/iceberg/model.ts';
import type { ParquetScanSpec, UnopenedSplit } from '../../../shared/formats/parquet/scan-spec.ts';
import {
  type ColumnOrigin,
  columnOfField,
  type TableReading,
} from '../../../shared/formats/parquet/table-spec.ts';
import { zoneCounter } from '../../../shared/pruning/key-range.ts';
import { mayMatch } from '../../../shared/pruning/predicate.ts';
import { mostPromisingFirst } from '../../../shared/pruning/top-bound.ts';
import { UNKNOWN_ZONE, type Zone } from '../../../shared/pruning/zone.ts';
import type { Counters } from '../../../shared/task/stream-report.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import type { ScanPlan, ScanRequest } from '../../plan/table-source.ts';
import { columnsUsed } from '../../plan/walk-expr.ts';
import { partitionFilter } from '../partition-filter.ts';
import { type Conjunction, hasOpaquePart, predicateOf } from '../to-predicate.ts';
import type { DataFile, FileSet } from './file-set.ts';
import { identityOf } from './file-zone.ts';

function isField(origin: ColumnOrigin): origin is Field {
  return typeof origin !== 'string';
}

/** Judges a file by the filters that zones cannot, such as `month % 3 = 0`, on its partition. */
function identityTest(
  files: FileSet,
  origins: readonly ColumnOrigin[],
  { columns, filters }: ScanRequest,
  { args }: Conjunction,
): (data: DataFile) => boolean {
  const opaque = filters.filter((_, index) => hasOpaquePart(args[index]));
  const used = columnsUsed(opaque);
  const constant = new Map<string, Field>();
  for (const [at, { id, name }] of columns.entries()) {
    const origin = origins[at];
    if (!used.has(id) || !isField(origin)) continue;
    if (files.data.every(({ file }) => identityOf(file, origin.id))) constant.set(name, origin);
  }
  const tests = opaque.flatMap(
    (it) => partitionFilter(it, columns, (name) => constant.has(name)) ?? [],
  );
  if (tests.length === 0) return () => true;
  return ({ file }) => {
    const values = new Map<string, Datum>();
    for (const [name, { id }] of constant) values.set(name, identityOf(file, id)?.value ?? null);
    return tests.every((test) => test(values));
  };
}

/**
 * Prunes files by their partitions and metrics, and cuts the rest into splits. `table` has an origin
 * for each column of the table.
 */
export function planFileScan(files: FileSet, table: TableReading, request: ScanRequest): ScanPlan {
  const { columns, top, keyed } = request;
  const origins = columns.map(({ field }) => table.origins[field]);
  const zoneOf = (kind: 'zones' | 'measured', column: number, file: number): Zone => {
    const origin = origins[column];
    return isField(origin) ? files.zonesOf(origin)[kind][file] : UNKNOWN_ZONE;
  };
  const predicate = predicateOf(request);
  const passes = identityTest(files, origins, request, predicate);
  const kept = [...files.data.keys()].filter(
    (at) => mayMatch(predicate, (column) => zoneOf('zones', column, at)) && passes(files.data[at]),
  );
  const ordered = top
    ? mostPromisingFirst(kept, top, (at) => zoneOf('zones', top.column, at))
    : kept;

  const judged = top ? [...keyed, top.column] : keyed;
  const splits = ordered.flatMap((at): UnopenedSplit[] => {
    const { scanned, bucket, shares } = files.data[at];
    const zones: (Zone | undefined)[] = [];
    for (const column of judged) zones[column] = zoneOf('measured', column, at);
    const file = judged.length > 0 ? { ...scanned, member: { ...scanned.member, zones } } : scanned;
    const parts = shares.map((share, part) => ({
      id: `${file.path}#${part}`,
      ...share,
      bucket,
      file,
    }));
    // Rows that were written later tend to have the greater keys.
    return top?.descending ? parts.reverse() : parts;
  });
  const spec: ParquetScanSpec = {
    format: 'parquet',
    columns,
    splits,
    table: { ...table, origins },
  };
  const counters: Counters = {
    FilesRead: kept.length,
    FilesTotal: files.data.length,
    RowsTotal: 0,
    RowsStatsFiltered: 0,
  };
  const isKept = new Set(kept);
  for (const [at, { member }] of files.data.map(({ scanned }) => scanned).entries()) {
    counters.RowsTotal += member.rows;
    const sortKey = columnOfField(origins, member.sortKey);
    if (sortKey !== undefined) counters.RowsKeyRangeFiltered ??= 0;
    if (isKept.has(at)) continue;
    counters[zoneCounter(predicate, (it) => zoneOf('measured', it, at), sortKey)] += member.rows;
  }
  return { spec, counters };
}
