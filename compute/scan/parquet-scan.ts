import { hostname } from 'node:os';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { FooterCache } from '../../shared/formats/parquet/footer-cache.ts';
import type { ParquetScanSpec } from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import { openFile } from '../../shared/storage/open-file.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { ColumnCache } from './column-cache.ts';
import { ReadAhead } from './read-ahead.ts';
import { RowGroupLoader } from './row-group-loader.ts';
import type { Scan, ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import { ScanFooters } from './scan-footers.ts';

/** What a node lends its scans. */
export interface ScanResources {
  readonly pool: Pool;
  readonly columns: ColumnCache;
  readonly footers: FooterCache;
}

/** The leader has seen the file, so it is this node's view that differs, or the file just went. */
function blameNode(error: unknown): never {
  if (!(error instanceof ShoalError && error.condition === 'undefinedFile')) throw error;
  throw new ShoalError('undefinedFile', `${error.message} on a compute node (${hostname()})`, {
    hint: 'Every node must see the file at the same path as the leader.',
  });
}

/** Opens the files of a scan, and brings their row groups to the loader in order. */
export class ParquetScan implements Scan {
  private readonly queue: ReadAhead;
  private readonly footers: ScanFooters;
  private readonly loader: RowGroupLoader;
  private cursor = 0;

  constructor(
    private readonly request: ScanRequest<ParquetScanSpec>,
    node: ScanResources,
  ) {
    const { spec, useFooterCache, access } = request;
    this.queue = new ReadAhead(request.slices, () => this.produce());
    const cache = useFooterCache ? node.footers : undefined;
    this.footers = new ScanFooters(spec.splits, cache, access, (work) => this.queue.track(work));
    this.loader = new RowGroupLoader(request, node, this.queue);
    for (const split of spec.splits) this.loader.expect(split);
  }

  next(): Promise<readonly ScanMorsel[] | undefined> {
    return this.queue.next().catch(blameNode);
  }

  done(morsel: ScanMorsel, receipt: ScanReceipt): void {
    this.loader.done(morsel, receipt);
  }

  async close(): Promise<void> {
    await this.queue.close();
    this.loader.close();
  }

  counters(): Counters {
    return this.loader.counters();
  }

  private produce(): boolean {
    const { spec, access } = this.request;
    for (; this.cursor < spec.splits.length; this.cursor++) {
      const split = spec.splits[this.cursor];
      const footer = this.footers.at(this.cursor);
      if (!footer || !this.loader.start({ split, footer, file: openFile(split.file, access) }))
        return false;
    }
    return true;
  }
}
