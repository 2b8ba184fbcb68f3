import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  countChunks,
  FooterCache,
  MAX_CACHED_CHUNKS,
} from '../../shared/formats/parquet/footer-cache.ts';
import { type FetchedFooter, readFooter } from '../../shared/formats/parquet/read-footer.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import { openFile } from '../../shared/storage/open-file.ts';
import { type ListedFile, versionKey } from '../../shared/storage/storage.ts';
import type { TableSource } from '../plan/table-source.ts';
import { chooseSample } from './choose-sample.ts';
import { listFiles, nameOf, type OpenRequest } from './open-request.ts';
import { ParquetTable, type TableFile } from './parquet-table.ts';
import { parseReadOptions } from './read-options.ts';
import { meanSize } from './table-statistics.ts';

const PARALLEL_READS = 64;
/** Each query sends these to the nodes. Past it, a node fetches a footer again, and keeps it. */
const MAX_SENT_TAIL_BYTES = 16 * 1024 * 1024;
const MAX_DISTRUSTED_FILES = 100_000;

/** Opens Parquet files as tables, and keeps what it learns by their versions. */
export class ParquetSources {
  readonly footers = new FooterCache();
  private readonly tables = new LRUCache<string, ParquetTable>({
    maxSize: MAX_CACHED_CHUNKS,
    sizeCalculation: ({ files }) =>
      files.reduce((sum, { footer }) => sum + (footer ? countChunks(footer) : 1), 0),
  });
  /** The file versions whose statistics have proved false. */
  private readonly distrusted = new LRUCache<string, true>({
    maxSize: MAX_DISTRUSTED_FILES,
    sizeCalculation: () => 1,
  });

  async open(request: OpenRequest): Promise<TableSource> {
    let table = await this.openTable(request);
    return {
      name: nameOf(request),
      rowCount: table.rowCount,
      version: table,
      get columns() {
        return table.columns;
      },
      meanFileBytes: () => meanSize(table.files),
      planScan: (scan) => table.planScan(scan),
      distrust: (path) => {
        table = this.distrust(table, path);
      },
    };
  }

  private async openTable(request: OpenRequest): Promise<ParquetTable> {
    const { paths, options, useCache } = request;
    const readOptions = { ...parseReadOptions(options), partitionTypes: request.partitionTypes };
    if (paths.length === 0) {
      throw new ShoalError('invalidParameterValue', 'read_parquet needs at least one path');
    }
    const listed = await listFiles(request);
    const key = JSON.stringify([paths, readOptions]);
    const cached = useCache ? this.tables.get(key) : undefined;
    if (cached && this.isCurrent(cached, listed)) {
      this.footers.countHits(cached.files.filter(({ footer }) => footer).length);
      return cached;
    }

    const sample = readOptions.unionByName ? undefined : chooseSample(listed);
    const footers = await mapBounded(listed, PARALLEL_READS, async (file) =>
      !sample || sample.has(file) ? this.fetchFooter(file, request) : undefined,
    );
    const table = new ParquetTable(this.filesOf(listed, footers), readOptions);
    if (useCache) this.tables.set(key, table);
    return table;
  }

  private fetchFooter(file: ListedFile, { useCache, access }: OpenRequest): Promise<FetchedFooter> {
    access.signal.throwIfAborted();
    const opened = openFile(file, access);
    return useCache ? this.footers.load(opened) : readFooter(opened);
  }

  /** The nodes are sent what the leader has fetched of a file: its footer, or all of a tiny one. */
  private filesOf(
    listed: readonly ListedFile[],
    footers: readonly (FetchedFooter | undefined)[],
  ): TableFile[] {
    let sentBytes = 0;
    return listed.map((file, index) => {
      const footer = footers[index];
      const fetched = file.tail?.length === file.size ? file.tail : footer?.tail;
      sentBytes += fetched?.length ?? 0;
      const tail = sentBytes <= MAX_SENT_TAIL_BYTES ? fetched : undefined;
      return { ...file, tail, footer, trusted: this.trusts(file) };
    });
  }

  private isCurrent({ files }: ParquetTable, listed: readonly ListedFile[]): boolean {
    return (
      files.length === listed.length &&
      files.every(
        (file, index) =>
          file.path === listed[index].path &&
          file.version === listed[index].version &&
          file.trusted === this.trusts(file),
      )
    );
  }

  private trusts(file: ListedFile): boolean {
    return this.distrusted.size === 0 || !this.distrusted.get(versionKey(file));
  }

  private distrust(table: ParquetTable, path: string): ParquetTable {
    const culprit = table.files.find((file) => file.path === path && file.trusted);
    if (!culprit) return table;
    this.distrusted.set(versionKey(culprit), true);
    const files = table.files.map((file) =>
      file.path === path ? { ...file, trusted: false } : file,
    );
    return new ParquetTable(files, table.options);
  }
}
