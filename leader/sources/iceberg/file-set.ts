import { LRUCache } from 'lru-cache';
import type { Field, LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { ScannedFile } from '../../../shared/formats/parquet/scan-spec.ts';
import {
  type DeleteSet,
  deleteSetOf,
  type TableMember,
} from '../../../shared/formats/parquet/table-spec.ts';
import { UNKNOWN_ZONE, type Zone, zoneOfValue } from '../../../shared/pruning/zone.ts';
import { isSmallObject } from '../../../shared/storage/open-file.ts';
import { immutableFile, type StoredFile } from '../../../shared/storage/storage.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import type { ColumnStatistics } from '../../plan/table-source.ts';
import { isData, sumRows } from '../../tables/live-files.ts';
import { meanSize } from '../table-statistics.ts';
import { fieldStatistics, partitioning } from './field-statistics.ts';
import { fileZone, measuredZone } from './file-zone.ts';
import { deleteMatcher } from './match-deletes.ts';
import { type Share, shareFile } from './share-file.ts';

/** Enough to deal evenly over many nodes, and few enough to send with every query. */
const SHARES_PER_TABLE = 256;
const NO_PATH_COLUMNS: ReadonlyMap<string, Datum> = new Map();

/** The paths of the files whose statistics have proved false. */
const distrusted = new LRUCache<string, true>({ maxSize: 100_000, sizeCalculation: () => 1 });

interface FileSetOptions {
  /** Of another engine's table. It tells apart the files that have had one path. */
  readonly foreignId?: string;
  /** Whether each file goes whole to the node of its bucket. */
  readonly isBucketed?: boolean;
  readonly keyFields?: readonly Field[];
}

export interface DataFile {
  readonly file: LiveFile;
  /** What the nodes are told of it, but for zones. */
  readonly scanned: ScannedFile & { readonly member: TableMember };
  readonly bucket: number | undefined;
  readonly shares: readonly Share[];
}

/** One field in each data file. */
interface FieldZones {
  readonly measured: readonly Zone[];
  /** By the partitions too. */
  readonly zones: readonly Zone[];
  statistics?: ColumnStatistics;
}

/** The files of one snapshot, with all that planning derives from them. Queries share it. */
export class FileSet {
  readonly data: readonly DataFile[];
  /** Deleted ones included. */
  readonly storedRows: number;
  /** An estimate, since a row may be deleted twice and a key may match any number of rows. */
  readonly rowCount: number;
  readonly meanFileBytes: number;
  /** By bucket, or -1 for NULL. What files share is sent to a node once. */
  private readonly partitions = new Map<number | undefined, LiveFile['partition']>();
  private readonly fields = new WeakMap<Field, FieldZones>();

  constructor(
    readonly files: readonly LiveFile[],
    readonly options: FileSetOptions,
  ) {
    this.storedRows = sumRows(files.filter(isData));
    const deletesOf = deleteMatcher(
      files.filter((file) => !isData(file)),
      options.keyFields ?? [],
    );
    const applied = new Set<LiveFile>();
    const sets = new Map<string, DeleteSet>();
    this.data = files.flatMap((file, index) => {
      if (!isData(file) || file.rows === 0) return [];
      const deletes = deletesOf(file);
      if (deletes.length === 0) return this.describe(file, index, undefined);
      for (const each of deletes) applied.add(each);
      const set = deleteSetOf(
        deletes.map((it) => ({ ...this.stored(it), equalityIds: it.equalityIds })),
      );
      if (!sets.has(set.id)) sets.set(set.id, set);
      return this.describe(file, index, sets.get(set.id));
    });
    this.rowCount = Math.max(this.storedRows - sumRows([...applied]), Math.min(this.storedRows, 1));
    this.meanFileBytes = meanSize(files.filter(isData));
  }

  /** Itself, unless the statistics of one of its files have proved false since it was made. */
  current(): FileSet {
    const isStale =
      distrusted.size > 0 &&
      this.data.some(({ scanned }) => scanned.trusted && distrusted.has(scanned.path));
    return isStale ? new FileSet(this.files, this.options) : this;
  }

  distrust(path: string): FileSet {
    distrusted.set(path, true);
    return this.current();
  }

  zonesOf(field: Field): FieldZones {
    const known = this.fields.get(field);
    if (known) return known;
    const measured = this.data.map(({ file, scanned }) =>
      scanned.trusted ? measuredZone(file, field) : UNKNOWN_ZONE,
    );
    const zones = {
      measured,
      zones: this.data.map(({ file }, at) => fileZone(file, field, measured[at])),
    };
    this.fields.set(field, zones);
    return zones;
  }

  statisticsOf(field: Field): ColumnStatistics {
    const known = this.zonesOf(field);
    // Shoal measures every column that a file has, so one that it did not was added later.
    const lacks = ({ metrics }: LiveFile) =>
      this.options.foreignId === undefined && !metrics.has(field.id);
    known.statistics ??= {
      ...partitioning(
        this.data.flatMap(({ file }) => file.partition),
        field,
      ),
      ...(this.data.every(({ scanned }) => scanned.trusted) &&
        fieldStatistics(
          this.data.map(({ file }, at) => ({
            file,
            zone: lacks(file) ? zoneOfValue(null) : known.zones[at],
          })),
          field,
        )),
    };
    return known.statistics;
  }

  private stored({ path, size, sequence }: LiveFile): StoredFile {
    const { foreignId } = this.options;
    return immutableFile(
      path,
      size,
      foreignId === undefined ? '' : `${foreignId} ${sequence} ${size}`,
    );
  }

  private describe(file: LiveFile, index: number, deletes: DeleteSet | undefined): DataFile {
    const { path, rows, partition, recordedPath } = file;
    const { isBucketed, foreignId } = this.options;
    const bucket = isBucketed ? Number(partition[0].value ?? -1) : undefined;
    if (bucket !== undefined && !this.partitions.has(bucket))
      this.partitions.set(bucket, partition);
    const member = {
      index,
      rows,
      partition: this.partitions.get(bucket) ?? partition,
      // Other engines record the table's order for files that they did not sort.
      sortKey: foreignId === undefined ? file.sortedBy.at(0) : undefined,
      deletes,
      recordedPath: deletes && recordedPath !== path ? recordedPath : undefined,
    };
    const scanned = {
      ...this.stored(file),
      partition: NO_PATH_COLUMNS,
      trusted: !distrusted.has(path),
      member,
    };
    const staysWhole = isBucketed || isSmallObject(scanned);
    return {
      file,
      scanned,
      bucket: bucket && Math.max(bucket, 0),
      shares: staysWhole ? [{ weight: rows }] : shareFile(file, this.storedRows / SHARES_PER_TABLE),
    };
  }
}
