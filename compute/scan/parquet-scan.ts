import { hostname } from 'node:os';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { FooterCache } from '../../shared/formats/parquet/footer-cache.ts';
import type { ParquetScanSpec } from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { ColumnCache } from './column-cache.ts';
import type { DeleteCache } from './delete-cache.ts';
import type { GuideCache } from './guide-reader.ts';
import { ReadAhead, readAheadLimits } from './read-ahead.ts';
import { RowGroupLoader } from './row-group-loader.ts';
import type { Scan, ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import { type OpenAllowance, ScanFiles } from './scan-files.ts';

/** What a node lends its scans. */
export interface ScanResources {
  readonly pool: Pool;
  readonly columns: ColumnCache;
  readonly footers: FooterCache;
  readonly guides: GuideCache;
  readonly deletes: DeleteCache;
  readonly opening: OpenAllowance;
}

/** The leader has seen the file, so it is this node's view that differs, or the file just went. */
function blameNode(error: unknown): never {
  if (!(error instanceof ShoalError && error.condition === 'undefinedFile')) throw error;
  throw new ShoalError('undefinedFile', `${error.message} on a compute node (${hostname()})`, {
    hint: 'Every node must see the file at the same path as the leader. A --data that was copied while in use may lack it: copy with shoal backup and shoal restore.',
  });
}

/** Opens the files of a scan, and brings their row groups to the loader in order. */
export class ParquetScan implements Scan {
  private readonly isRemote: boolean;
  private readonly queue: ReadAhead;
  private readonly files: ScanFiles;
  private readonly loader: RowGroupLoader;

  constructor(request: ScanRequest<ParquetScanSpec>, node: ScanResources) {
    this.isRemote = request.spec.splits.some(({ file }) => isRemote(file.path));
    this.queue = new ReadAhead(readAheadLimits(request, this.isRemote), () =>
      this.files.feed((visit) => this.loader.start(visit)),
    );
    this.loader = new RowGroupLoader(request, node, this.queue);
    this.files = new ScanFiles(request, node.footers, node.opening, this.queue, this.loader);
  }

  next(): Promise<readonly ScanMorsel[] | undefined> {
    return this.isRemote ? this.queue.next() : this.queue.next().catch(blameNode);
  }

  get isDrained(): boolean {
    return this.queue.isDrained;
  }

  done(morsel: ScanMorsel, receipt: ScanReceipt): void {
    this.loader.done(morsel, receipt);
  }

  async close(): Promise<void> {
    this.loader.stop();
    await this.queue.close();
    this.loader.close();
    this.files.close();
  }

  counters(): Counters {
    return this.loader.counters();
  }

  get filesRead(): ReadonlySet<string> {
    return this.loader.filesRead;
  }
}
