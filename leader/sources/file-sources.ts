import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { readFooter } from '../../shared/formats/parquet/footer.ts';
import {
  countChunks,
  FooterCache,
  MAX_CACHED_CHUNKS,
} from '../../shared/formats/parquet/footer-cache.ts';
import { type ListedFile, versionKey } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { TableSource } from '../plan/table-source.ts';
import { mapBounded } from './map-bounded.ts';
import { ParquetTable } from './parquet-table.ts';
import { parseReadOptions } from './read-options.ts';

export interface OpenRequest {
  /** Undefined for a bare path in FROM. */
  readonly function: 'read_parquet' | undefined;
  /** Each is a path or a glob. */
  readonly paths: readonly string[];
  readonly options: ReadonlyMap<string, Datum>;
  readonly useCache: boolean;
  readonly signal: AbortSignal;
}

const PARALLEL_READS = 32;
const MAX_DISTRUSTED_FILES = 100_000;

/** Opens files as tables. Each query lists its files again; all else is kept by their versions. */
export class FileSources {
  private readonly footers = new FooterCache();
  private readonly tables = new LRUCache<string, ParquetTable>({
    maxSize: MAX_CACHED_CHUNKS,
    sizeCalculation: ({ files }) => files.reduce((sum, file) => sum + countChunks(file.footer), 0),
  });
  /** The file versions whose statistics have proved false. */
  private readonly distrusted = new LRUCache<string, true>({
    maxSize: MAX_DISTRUSTED_FILES,
    sizeCalculation: () => 1,
  });

  async open(request: OpenRequest): Promise<TableSource> {
    let table = await this.openTable(request);
    const { paths } = request;
    return {
      name: paths.length > 1 ? `${paths[0]} and ${paths.length - 1} more` : paths[0],
      rowCount: table.rowCount,
      get columns() {
        return table.columns;
      },
      planScan: (scan) => table.planScan(scan),
      distrust: (path) => {
        table = this.distrust(table, path);
      },
    };
  }

  private async openTable({
    paths,
    options,
    useCache,
    signal,
  }: OpenRequest): Promise<ParquetTable> {
    const { hivePartitioning } = parseReadOptions(options);
    if (paths.length === 0) {
      throw new ShoalError('invalidParameterValue', 'read_parquet needs at least one path');
    }
    const lists = await mapBounded(paths, PARALLEL_READS, (path) =>
      storageFor(path).list(path, signal),
    );
    const listed = lists.flat();
    const key = JSON.stringify([paths, hivePartitioning]);
    const cached = useCache ? this.tables.get(key) : undefined;
    if (cached && this.isCurrent(cached, listed)) return cached;

    const files = await mapBounded(listed, PARALLEL_READS, async (file) => {
      signal.throwIfAborted();
      const footer = await (useCache ? this.footers.load(file) : readFooter(file));
      return { ...file, footer, trusted: this.trusts(file) };
    });
    const table = new ParquetTable(files, hivePartitioning);
    if (useCache) this.tables.set(key, table);
    return table;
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
    return new ParquetTable(files, table.hivePartitioning);
  }
}
