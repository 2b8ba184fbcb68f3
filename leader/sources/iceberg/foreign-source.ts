import { assert, defined } from '../../../shared/errors/assert.ts';
import { mayMatch } from '../../../shared/pruning/predicate.ts';
import { addCounters } from '../../../shared/task/stream-report.ts';
import type {
  ScanFilters,
  ScanPlan,
  ScanRequest,
  SourceColumn,
  TableSource,
} from '../../plan/table-source.ts';
import { predicateOf } from '../to-predicate.ts';
import type { FileSet } from './file-set.ts';
import { type ForeignSnapshot, tallyOf } from './foreign-snapshot.ts';
import { planFileScan } from './plan-scan.ts';

/** Reads the manifests at these places in the snapshot's list. */
type LoadFiles = (manifests: readonly number[]) => Promise<FileSet>;

/** Another engine's table, for one statement. It reads only the manifests that its scans need. */
export class ForeignSource implements TableSource {
  readonly columns: readonly SourceColumn[];
  /** Those of the manifests in `read`. */
  private files: FileSet | undefined;
  private read: ReadonlySet<number> = new Set();
  private reading: Promise<void> = Promise.resolve();

  private constructor(
    readonly name: string,
    private readonly snapshot: ForeignSnapshot,
    private readonly load: LoadFiles,
  ) {
    const source = this;
    this.columns = snapshot.parts.schema.fields.map((field) => ({
      name: field.name,
      type: field.type,
      get statistics() {
        return source.files?.statisticsOf(field) ?? snapshot.outlineOf(field);
      },
    }));
  }

  static async open(
    name: string,
    snapshot: ForeignSnapshot,
    load: LoadFiles,
  ): Promise<ForeignSource> {
    const source = new ForeignSource(name, snapshot, load);
    if (!snapshot.isSelective) await source.fetch({ columns: [], filters: [] });
    return source;
  }

  get rowCount(): number {
    const { isSelective, parts } = this.snapshot;
    return isSelective ? tallyOf(parts.manifests).rows : (this.files?.rowCount ?? 0);
  }

  meanFileBytes(): number | undefined {
    return this.files?.meanFileBytes;
  }

  fetch(request: ScanFilters): Promise<void> {
    // One at a time, since each adds to what the one before has read.
    this.reading = this.reading.then(async () => {
      const read = new Set([...this.read, ...this.manifestsFor(request)]);
      if (this.files && read.size === this.read.size) return;
      this.files = await this.load([...read].sort((a, b) => a - b));
      this.read = read;
    });
    return this.reading;
  }

  planScan(request: ScanRequest): ScanPlan {
    const { snapshot, read } = this;
    const files = defined(this.files, 'fetched manifests');
    assert(
      this.manifestsFor(request).every((at) => read.has(at)),
      'a scan is fetched before it is planned',
    );
    const { spec, counters } = planFileScan(files, snapshot.readingOf(files), request);
    const { manifests } = snapshot.parts;
    const unread = tallyOf(manifests.filter((_, at) => !read.has(at)));
    addCounters(counters, {
      ManifestsRead: read.size,
      ManifestsTotal: manifests.length,
      FilesTotal: unread.files,
      RowsTotal: unread.rows,
      RowsStatsFiltered: unread.rows,
    });
    return { spec, counters };
  }

  distrust(path: string): void {
    this.files = this.files?.distrust(path);
  }

  /** Deletes stay in their partition, so their manifests go by the same test as those of data. */
  private manifestsFor(request: ScanFilters): number[] {
    const { schema, manifests } = this.snapshot.parts;
    const predicate = predicateOf(request);
    const zonesOf = (column: number) =>
      this.snapshot.zonesOf(schema.fields[request.columns[column].field]);
    return [...manifests.keys()].filter((at) =>
      mayMatch(predicate, (column) => zonesOf(column)[at]),
    );
  }
}
