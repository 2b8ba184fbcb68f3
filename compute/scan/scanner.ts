import { assert } from '../../shared/errors/assert.ts';
import { isDatabaseScan } from '../../shared/formats/database/scan-spec.ts';
import { FooterCache } from '../../shared/formats/parquet/footer-cache.ts';
import { isParquetScan } from '../../shared/formats/parquet/scan-spec.ts';
import { isSeriesScan } from '../../shared/formats/series/scan-spec.ts';
import { isTextScan } from '../../shared/formats/text/scan-spec.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import type { Caches } from '../../shared/task/node-figures.ts';
import { ColumnCache } from './column-cache.ts';
import { DatabaseScan } from './database-scan.ts';
import { DeleteCache } from './delete-cache.ts';
import { GuideCache } from './guide-reader.ts';
import { ParquetScan, type ScanResources } from './parquet-scan.ts';
import type { Scan, ScanRequest } from './scan.ts';
import { openSeriesScan } from './series-scan.ts';
import { skipPartitions } from './skip-partitions.ts';
import { TextScan } from './text-scan.ts';

export type { Scan, ScanMorsel, ScanReceipt } from './scan.ts';

/** About what the caches of footers, guides and deletes take at their full sizes. */
const FULL_HEAP_BYTES = 640 << 20;

/** A node's readers, and the caches that they share. It lives on the main thread. */
export class Scanner {
  private readonly resources: ScanResources;

  /**
   * `cacheBytes` of the pool may hold columns. `heapBytes` beside it may hold what describes files,
   * and as much again the files that are opened ahead.
   */
  constructor(pool: Pool, cacheBytes: number, heapBytes = Infinity) {
    const scale = Math.min(heapBytes / FULL_HEAP_BYTES, 1);
    const columns = new ColumnCache(pool, cacheBytes);
    this.resources = {
      pool,
      columns,
      footers: new FooterCache(scale),
      guides: new GuideCache(scale),
      deletes: new DeleteCache(scale),
      opening: { leftBytes: heapBytes },
    };
  }

  open(request: ScanRequest): Scan {
    const { spec } = request;
    if (isSeriesScan(spec)) return openSeriesScan({ ...request, spec });
    if (isDatabaseScan(spec)) return new DatabaseScan({ ...request, spec }, this.resources.pool);
    if (isTextScan(spec)) {
      return skipPartitions(
        { ...request, spec },
        ({ file: { origins } }, at) => ('value' in origins[at] ? origins[at].value : undefined),
        (kept) => new TextScan(kept, this.resources),
      );
    }
    assert(isParquetScan(spec), `a reader for ${spec.format}`);
    if (spec.table) return new ParquetScan({ ...request, spec }, this.resources);
    return skipPartitions(
      { ...request, spec },
      ({ file }, at) => file.partition.get(spec.columns[at].name),
      (kept) => new ParquetScan(kept, this.resources),
    );
  }

  cacheFigures(): Caches {
    const { footers, columns } = this.resources;
    return { footers: footers.figures(), columns: columns.figures() };
  }

  /** The pool's owners of the cached columns that no scan uses. */
  cacheOwners(): number[] {
    return this.resources.columns.idleOwners();
  }

  /** Gives cached columns that no scan uses back to the pool. Returns the bytes freed. */
  evict(bytes: number): number {
    return this.resources.columns.evict(bytes);
  }
}
