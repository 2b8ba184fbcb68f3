import { type Footer, findTypedField } from '../../shared/formats/parquet/footer.ts';
import {
  type ParquetScanSpec,
  type ParquetSplit,
  rowGroupSplits,
  type UnopenedSplit,
  zoneByPath,
  zoneIn,
} from '../../shared/formats/parquet/scan-spec.ts';
import { mayMatch, type Predicate } from '../../shared/pruning/predicate.ts';
import { mostPromisingFirst } from '../../shared/pruning/top-bound.ts';
import { isSmallObject } from '../../shared/storage/open-file.ts';
import type { ListedFile } from '../../shared/storage/storage.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import type {
  ColumnStatistics,
  ScanPlan,
  ScanRequest,
  SourceColumn,
} from '../plan/table-source.ts';
import type { PartitionColumn } from './hive-partitions.ts';
import { partitionTest } from './partition-filter.ts';
import { pathColumns } from './path-columns.ts';
import type { ReadOptions } from './read-options.ts';
import { partitionStatistics, partsOf, storedStatistics } from './table-statistics.ts';
import { predicateOf } from './to-predicate.ts';
import { type UnifiedColumn, unifyColumns } from './unify-columns.ts';

export interface TableFile extends ListedFile {
  /** Undefined if it is not in the sample. */
  readonly footer: Footer | undefined;
  readonly trusted: boolean;
}

interface OpenedFile extends TableFile {
  readonly footer: Footer;
}

interface Member {
  readonly whole: UnopenedSplit;
  readonly footer: Footer | undefined;
  readonly rowGroups: readonly ParquetSplit[];
}

/** What a scan reads of one file. */
interface Part {
  readonly footer: Footer | undefined;
  readonly splits: ParquetScanSpec['splits'];
}

/** A column with more distinct values than this share of its rows has others in other files. */
const KEY_LIKE_SHARE = 0.1;

function isOpened(file: TableFile): file is OpenedFile {
  return file.footer !== undefined;
}

function rowsIn({ footer }: OpenedFile): number {
  return footer.rowGroups.reduce((rows, group) => rows + group.rows, 0);
}

/** Those of an unopened file are estimated from its size. */
function rowsByFile(files: readonly TableFile[], sample: readonly OpenedFile[]): number[] {
  const rows = sample.reduce((sum, file) => sum + rowsIn(file), 0);
  const bytes = sample.reduce((sum, file) => sum + file.size, 0);
  return files.map((file) =>
    isOpened(file) ? rowsIn(file) : Math.max(1, Math.round((file.size * rows) / bytes)),
  );
}

function membersOf(
  files: readonly TableFile[],
  rows: readonly number[],
  stored: readonly UnifiedColumn[],
  partitions: readonly PartitionColumn[],
): Member[] {
  // A file may be named twice. Its rows then come twice, in splits of their own.
  const mentions = new Map<string, number>();
  return files.map(({ path, size, version, tail, trusted, footer }, index) => {
    const mention = mentions.get(path) ?? 0;
    mentions.set(path, mention + 1);
    const partition = new Map(partitions.map(({ name, values }) => [name, values[index]]));
    for (const { name } of stored) {
      if (footer && !partition.has(name) && !findTypedField(footer, name))
        partition.set(name, null);
    }
    const file = { path, size, version, tail, trusted, partition };
    const whole = { id: `${path}#${mention}`, weight: rows[index], file };
    return { whole, footer, rowGroups: footer ? rowGroupSplits(whole, footer) : [] };
  });
}

/** The splits of a file that may have matching rows. Of an unopened one, only the path is known. */
function candidatesIn(
  { whole, footer, rowGroups }: Member,
  predicate: Predicate,
  columns: ScanRequest['columns'],
): ParquetScanSpec['splits'] {
  const { file } = whole;
  if (footer) {
    return rowGroups.filter(({ rowGroup }) =>
      mayMatch(predicate, (index) => zoneIn(file, footer, rowGroup, columns[index])),
    );
  }
  return mayMatch(predicate, (index) => zoneByPath(file, columns[index])) ? [whole] : [];
}

/** The row groups of a file stay together, so that it is opened once. */
function orderForTop(parts: readonly Part[], top: SortKey, column: ScanColumn): Part[] {
  const zoneOf = ({ footer }: Part, { file, rowGroup }: Part['splits'][number]) =>
    footer && rowGroup !== undefined
      ? zoneIn(file, footer, rowGroup, column)
      : zoneByPath(file, column);
  const ordered = parts.map((part) => ({
    ...part,
    splits: mostPromisingFirst(part.splits, top, (split) => zoneOf(part, split)),
  }));
  return mostPromisingFirst(ordered, top, (part) => zoneOf(part, part.splits[0]));
}

/** Some versions of some files, as one table. It never changes, so queries can share it. */
export class ParquetTable {
  readonly rowCount: number;
  readonly columns: readonly SourceColumn[];
  private readonly sample: readonly OpenedFile[];
  private readonly rows: readonly number[];
  private readonly members: readonly Member[];
  private readonly partitions: ReadonlyMap<string, PartitionColumn>;
  private readonly stored: ReadonlyMap<string, UnifiedColumn>;

  constructor(
    readonly files: readonly TableFile[],
    readonly options: ReadOptions,
  ) {
    this.sample = files.filter(isOpened);
    this.rows = rowsByFile(files, this.sample);
    const stored = unifyColumns(this.sample, options.unionByName);
    const partitions = pathColumns(
      files.map((file) => file.name),
      stored,
      options,
    );
    this.stored = new Map(stored.map((column) => [column.name, column]));
    this.partitions = new Map(partitions.map((column) => [column.name, column]));
    this.rowCount = this.rows.reduce((sum, rows) => sum + rows, 0);
    const named = new Map<string, UnifiedColumn | PartitionColumn>([
      ...this.stored,
      ...this.partitions,
    ]);
    this.columns = [...named.values()].map((column) => this.describe(column));
    this.members = membersOf(files, this.rows, stored, partitions);
  }

  planScan(request: ScanRequest): ScanPlan {
    const { columns, top } = request;
    for (const { name } of columns) {
      const fault = this.partitions.has(name) ? undefined : this.stored.get(name)?.fault;
      if (fault) throw fault;
    }
    const predicate = predicateOf(request);
    const passes = partitionTest(request, predicate, (name) => this.partitions.has(name));

    const counters = {
      FilesRead: 0,
      FilesTotal: 0,
      RowGroupsRead: 0,
      RowGroupsTotal: 0,
      RowsTotal: 0,
      RowsStatsFiltered: 0,
    };
    const parts = this.members.flatMap((member): Part[] => {
      const { file } = member.whole;
      const candidates = candidatesIn(member, predicate, columns);
      const wanted = candidates.length > 0 && passes(file.partition);
      counters.FilesTotal++;
      counters.RowGroupsTotal += member.rowGroups.length;
      const kept = wanted ? candidates.reduce((rows, { weight }) => rows + weight, 0) : 0;
      if (member.footer) {
        counters.RowsTotal += member.whole.weight;
        counters.RowsStatsFiltered += member.whole.weight - kept;
      }
      if (!wanted) return [];
      counters.FilesRead++;
      counters.RowGroupsRead += member.footer ? candidates.length : 0;
      // Each node that had a part of a small object would fetch all of it.
      const staysWhole = kept === member.whole.weight && isSmallObject(file);
      if (!staysWhole) return [{ footer: member.footer, splits: candidates }];
      const rowGroups = member.footer?.rowGroups.length;
      return [{ footer: undefined, splits: [{ ...member.whole, rowGroups }] }];
    });
    const ordered = top ? orderForTop(parts, top, columns[top.column]) : parts;
    const splits = ordered.flatMap((part) => part.splits);
    const spec: ParquetScanSpec = { format: 'parquet', columns, splits };
    return { spec, counters };
  }

  private describe(column: UnifiedColumn | PartitionColumn): SourceColumn {
    const { name, type } = column;
    if ('values' in column) {
      return { name, type, statistics: partitionStatistics(column.values, this.rows) };
    }
    if (column.fault) return { name, type, statistics: {} };
    let statistics: ColumnStatistics | undefined;
    const summarise = () => this.summarise(column);
    return {
      name,
      type,
      // Only the columns that a query uses have their chunks parsed.
      get statistics() {
        statistics ??= summarise();
        return statistics;
      },
    };
  }

  private summarise({ name, type }: UnifiedColumn): ColumnStatistics {
    const { files, sample } = this;
    const parts = sample.flatMap(({ footer }) => partsOf(footer, name, type));
    if (sample.length === files.length) {
      const trusted = files.every((file) => file.trusted);
      return storedStatistics(parts, trusted);
    }
    const { distinctCount: seen, ...sizes } = storedStatistics(parts, false);
    const share = (seen ?? 0) / sample.reduce((sum, file) => sum + rowsIn(file), 0);
    const distinctCount = share > KEY_LIKE_SHARE ? Math.round(share * this.rowCount) : seen;
    return { distinctCount, ...sizes };
  }
}
