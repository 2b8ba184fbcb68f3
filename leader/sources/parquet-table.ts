import { type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import {
  type ParquetScanSpec,
  type ParquetSplit,
  type ScannedFile,
  zoneIn,
} from '../../shared/formats/parquet/scan-spec.ts';
import { mayMatch, type Predicate } from '../../shared/pruning/predicate.ts';
import type { ListedFile } from '../../shared/storage/storage.ts';
import type { ScanPlan, ScanRequest, SourceColumn } from '../plan/table-source.ts';
import type { PartitionColumn } from './hive-partitions.ts';
import { partitionFilter } from './partition-filter.ts';
import { pathColumns } from './path-columns.ts';
import type { ReadOptions } from './read-options.ts';
import { type ColumnPart, partitionStatistics, storedStatistics } from './table-statistics.ts';
import { hasOpaquePart, toPredicate } from './to-predicate.ts';
import { type UnifiedColumn, unifyColumns } from './unify-columns.ts';

export interface OpenedFile extends ListedFile {
  readonly footer: Footer;
  readonly trusted: boolean;
}

interface Member {
  readonly file: ScannedFile;
  readonly footer: Footer;
  readonly splits: readonly ParquetSplit[];
}

function rowsOf({ footer }: OpenedFile): number {
  return footer.rowGroups.reduce((rows, group) => rows + group.rows, 0);
}

function partsOf({ footer }: OpenedFile, name: string): ColumnPart[] {
  const field = findField(footer, name);
  if (field?.kind !== 'flat') return [];
  return footer.rowGroups.map(({ rows, chunks }) => ({ field, rows, chunk: chunks[field.leaf] }));
}

function membersOf(
  files: readonly OpenedFile[],
  stored: readonly UnifiedColumn[],
  partitions: readonly PartitionColumn[],
): Member[] {
  // A file may be named twice. Its rows then come twice, in splits of their own.
  const mentions = new Map<string, number>();
  return files.map(({ path, size, version, trusted, footer }, index) => {
    const mention = mentions.get(path) ?? 0;
    mentions.set(path, mention + 1);
    const partition = new Map(partitions.map(({ name, values }) => [name, values[index]]));
    for (const { name } of stored) {
      if (!partition.has(name) && !findField(footer, name)) partition.set(name, null);
    }
    const file = { path, size, version, trusted, partition };
    const splits = footer.rowGroups.map(({ rows }, rowGroup) => {
      return { id: `${path}#${mention}.${rowGroup}`, weight: rows, file, rowGroup };
    });
    return { file, footer, splits };
  });
}

/** Some versions of some files, as one table. It never changes, so queries can share it. */
export class ParquetTable {
  readonly rowCount: number;
  readonly columns: readonly SourceColumn[];
  private readonly members: readonly Member[];
  private readonly partitions: ReadonlyMap<string, PartitionColumn>;
  private readonly stored: ReadonlyMap<string, UnifiedColumn>;

  constructor(
    readonly files: readonly OpenedFile[],
    readonly options: ReadOptions,
  ) {
    const stored = unifyColumns(files, options.unionByName);
    const partitions = pathColumns(
      files.map((file) => file.name),
      stored,
      options,
    );
    this.stored = new Map(stored.map((column) => [column.name, column]));
    this.partitions = new Map(partitions.map((column) => [column.name, column]));
    this.rowCount = files.reduce((rows, file) => rows + rowsOf(file), 0);
    const named = new Map<string, UnifiedColumn | PartitionColumn>([
      ...this.stored,
      ...this.partitions,
    ]);
    this.columns = [...named.values()].map((column) => this.describe(column));
    this.members = membersOf(files, stored, partitions);
  }

  planScan({ columns, filters }: ScanRequest): ScanPlan {
    for (const { name } of columns) {
      const fault = this.partitions.has(name) ? undefined : this.stored.get(name)?.fault;
      if (fault) throw fault;
    }
    const places = new Map(columns.map(({ id }, index) => [id, index]));
    const args = filters.map((filter) => toPredicate(filter, places));
    const predicate: Predicate = { kind: 'and', args };
    const tests = filters
      .filter((_, index) => hasOpaquePart(args[index]))
      .flatMap((filter) => partitionFilter(filter, columns, (n) => this.partitions.has(n)) ?? []);

    const counters = { FilesRead: 0, FilesTotal: 0, RowGroupsRead: 0, RowGroupsTotal: 0 };
    const splits = this.members.flatMap(({ file, footer, splits: all }) => {
      const candidates = all.filter(({ rowGroup }) =>
        mayMatch(predicate, (index) => zoneIn(file, footer, rowGroup, columns[index].name)),
      );
      const wanted = candidates.length > 0 && tests.every((test) => test(file.partition));
      counters.FilesTotal++;
      counters.RowGroupsTotal += all.length;
      if (!wanted) return [];
      counters.FilesRead++;
      counters.RowGroupsRead += candidates.length;
      return candidates;
    });
    const spec: ParquetScanSpec = { format: 'parquet', columns, splits };
    return { spec, counters };
  }

  private describe(column: UnifiedColumn | PartitionColumn): SourceColumn {
    const { files } = this;
    const { name, type } = column;
    if ('values' in column) {
      return { name, type, statistics: partitionStatistics(column.values, files.map(rowsOf)) };
    }
    if (column.fault) return { name, type, statistics: {} };
    const parts = files.flatMap((file) => partsOf(file, name));
    const trusted = files.every((file) => file.trusted);
    return { name, type, statistics: storedStatistics(parts, trusted) };
  }
}
