import { assert, defined } from '../../shared/errors/assert.ts';
import { bearsOut } from '../../shared/formats/parquet/decode-chunk.ts';
import { type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import {
  type ParquetScanSpec,
  type ParquetSplit,
  zoneIn,
} from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import { mayMatch, type Predicate } from '../../shared/pruning/predicate.ts';
import type { OpenFile } from '../../shared/storage/open-file.ts';
import type { RangeRead } from '../../shared/storage/storage.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addressOf } from './addresses.ts';
import type { CachedColumn, ColumnCache } from './column-cache.ts';
import { withinKeyRanges } from './key-ranges.ts';
import type { ReadAhead } from './read-ahead.ts';
import {
  type ColumnInput,
  ownersIn,
  type ScanMorsel,
  type ScanReceipt,
  type ScanRequest,
} from './scan.ts';

/** A row group whose turn has come. */
export interface RowGroupVisit {
  readonly split: ParquetSplit;
  readonly footer: Footer;
  readonly file: OpenFile;
}

/** A morsel that has chunks to decode, from the start of its reads to its receipt. */
interface Load {
  readonly split: ParquetSplit;
  readonly morsel: ScanMorsel;
  readonly reads: readonly RangeRead[];
}

function rowsKey({ id, file }: ParquetSplit): string {
  return `${file.version} ${id}`;
}

/** Turns row groups into morsels: from the cache where it can, else from reads ahead. */
export class RowGroupLoader {
  private readonly spec: ParquetScanSpec;
  private readonly keyRanges: Predicate;
  private readonly columnKeys: readonly string[];
  private readonly buffers: Scope;
  private readonly loads = new Map<string, Load>();
  /** By split and column. */
  private readonly hits = new Map<ParquetSplit, (CachedColumn | undefined)[]>();
  private readonly totals: Counters = {};

  constructor(
    private readonly request: ScanRequest<ParquetScanSpec>,
    private readonly node: { readonly pool: Pool; readonly columns: ColumnCache },
    private readonly queue: ReadAhead,
  ) {
    const { spec } = request;
    this.spec = spec;
    this.keyRanges = withinKeyRanges(request.keyed);
    this.buffers = node.pool.scope();
    this.columnKeys = spec.columns.map(({ name, shape }) => `${shape.class} ${name}`);
  }

  /** Pins a row group's cached columns ahead of its turn, or the scan's own misses would evict them. */
  expect(split: ParquetSplit): void {
    this.hits.set(split, this.pinColumns(split));
  }

  done({ id }: Pick<ScanMorsel, 'id'>, { kept, counters }: ScanReceipt): void {
    const { split, morsel, reads } = defined(this.loads.get(id), 'load for the receipt');
    this.loads.delete(id);
    addCounters(this.totals, counters);
    for (const { into } of reads) this.buffers.free(into);
    for (const [index, input] of morsel.columns.entries()) {
      if (input.kind !== 'parquet' || input.owner === undefined) continue;
      const key = { rows: rowsKey(split), column: this.columnKeys[index] };
      this.node.columns.adopt(key, input.owner, defined(kept[index], 'decoded column'));
    }
    this.queue.retire(id);
  }

  /** Call when the queue has closed. */
  close(): void {
    for (const { morsel } of this.loads.values()) {
      for (const owner of ownersIn(morsel)) this.node.pool.release(owner);
    }
    this.loads.clear();
    this.buffers.clear();
    for (const hits of this.hits.values()) {
      for (const hit of hits) if (hit) this.node.columns.unpin(hit);
    }
    this.hits.clear();
  }

  counters(): Counters {
    return { ...this.totals };
  }

  /** A column that belies the plan counts as absent: decoding it again raises the `Miss`. */
  private pinColumns(split: ParquetSplit): (CachedColumn | undefined)[] {
    if (!this.request.useColumnCache) return [];
    const rows = rowsKey(split);
    return this.spec.columns.map((column, index) => {
      if (split.file.partition.has(column.name)) return undefined;
      const hit = this.node.columns.pin({ rows, column: this.columnKeys[index] });
      if (!hit || bearsOut(column, hit.hasNulls, hit.extent)) return hit;
      this.node.columns.unpin(hit);
      return undefined;
    });
  }

  /** False if the split must wait for room. */
  start(visit: RowGroupVisit): boolean {
    const { split, footer } = visit;
    const { id, file, rowGroup } = split;
    const { columns } = this.spec;
    const { rows } = footer.rowGroups[rowGroup];
    const zoneOf = (index: number) => zoneIn(file, footer, rowGroup, columns[index].name);
    if (!mayMatch(this.keyRanges, zoneOf)) {
      addCounters(this.totals, { NumSegmentFiltered: 1, RowsStatsFiltered: rows });
      return true;
    }
    const hits = defined(this.hits.get(split), 'expected row group');
    const known = columns.map(({ name }, index): ColumnInput | undefined => {
      const hit = hits[index];
      if (hit) return { kind: 'cached', address: hit.address };
      const value = file.partition.get(name);
      return value === undefined ? undefined : { kind: 'constant', value };
    });
    if (known.every((input) => input !== undefined)) {
      this.queue.offer({ id, wantsReceipt: false, rows, columns: known });
    } else if (!this.load(visit, known)) {
      return false;
    }
    addCounters(this.totals, {
      RawRowsRead: rows,
      CachedColumnChunks: hits.filter(Boolean).length,
    });
    return true;
  }

  /** Starts to read the columns that are not known. False if there is no room for them yet. */
  private load(visit: RowGroupVisit, known: (ColumnInput | undefined)[]): boolean {
    const { split, footer } = visit;
    const { id, file } = split;
    const { pool } = this.node;
    const { rows, chunks } = footer.rowGroups[split.rowGroup];
    const wanted = this.spec.columns.flatMap(({ name }, index) => {
      if (known[index]) return [];
      const field = findField(footer, name);
      assert(field?.kind === 'flat', 'the leader has checked the column');
      return { index, field, ...chunks[field.leaf] };
    });
    const bytes = wanted.reduce((sum, chunk) => sum + chunk.bytes, 0);
    const reads = this.queue.hasRoom(bytes) && this.allocate(wanted);
    if (!reads) return false;

    for (const [at, { index, field, codec }] of wanted.entries()) {
      known[index] = {
        kind: 'parquet',
        chunk: { path: file.path, field, codec, rows },
        bytes: addressOf(reads[at].into, pool),
        owner: this.request.useColumnCache ? pool.scope().owner : undefined,
      };
    }
    const columns = known.map((input) => defined(input, 'input for a column'));
    const load = { split, reads, morsel: { id, wantsReceipt: true, rows, columns } };
    this.loads.set(id, load);
    this.queue.admit(id, bytes);
    this.queue.track(this.read(visit.file, load, bytes));
    return true;
  }

  /** Undefined if the pool is spent, but morsels under way will give some back. */
  private allocate(chunks: readonly { offset: number; bytes: number }[]): RangeRead[] | undefined {
    const reads: RangeRead[] = [];
    try {
      for (const { offset, bytes } of chunks) {
        reads.push({ offset, into: this.buffers.allocate(Uint8Array, bytes) });
      }
      return reads;
    } catch (error) {
      for (const { into } of reads) this.buffers.free(into);
      if (this.queue.isIdle) throw error;
      return undefined;
    }
  }

  private async read(file: OpenFile, { morsel, reads }: Load, bytes: number): Promise<void> {
    const start = performance.now();
    await file.read(reads);
    addCounters(this.totals, {
      CompressedBytesRead: bytes,
      IOTimer: performance.now() - start,
    });
    this.queue.offer(morsel);
  }
}
