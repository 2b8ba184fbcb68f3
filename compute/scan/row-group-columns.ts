import { hash } from 'node:crypto';
import { defined } from '../../shared/errors/assert.ts';
import { bearsOut } from '../../shared/formats/parquet/decode-chunk.ts';
import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import { positionsIn } from '../../shared/pruning/range-sets.ts';
import type { RangeRead } from '../../shared/storage/storage.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import { addressOf } from './addresses.ts';
import type { ChunkRead } from './chunk-reads.ts';
import type { CachedColumn, ColumnCache, ColumnKey } from './column-cache.ts';
import type { FileColumns } from './file-columns.ts';
import type { RowGroup } from './row-group.ts';
import { rowsKeyOf } from './row-group.ts';
import type { ColumnInput, KeptColumn, ScanMorsel, ScanReceipt } from './scan.ts';
import type { Shortlist } from './wanted-rows.ts';

/** Runs of rows are passed to a segment in place if they are this long on average, or few. */
const MIN_RUN_ROWS = 1024;
const FEW_RUNS = 8;

/** What the row groups of one scan share. */
export interface ColumnStore {
  readonly columns: readonly ScanColumn[];
  /** Their part of the cache's keys. */
  readonly keys: readonly string[];
  readonly pool: Pool;
  readonly buffers: Scope;
  /** Undefined if it is turned off. */
  readonly cache: ColumnCache | undefined;
  /** Whether the cache gets the copies that are made of scattered rows. */
  readonly keepsCopies: boolean;
}

interface Held {
  input: ColumnInput;
  /** The rows that it has; all if undefined. */
  readonly covers?: RowRanges;
  readonly pinned?: CachedColumn;
  /** Once a slice has decoded it for an owner. */
  decoded?: { readonly owner: number; readonly column: KeptColumn };
  /** Of its shortlisted rows. It has a `column` once a slice has made it. */
  copy?: { readonly owner: number; column?: KeptColumn };
}

const ABSENT: ColumnInput = { kind: 'absent' };

const digests = new WeakMap<RowRanges, string>();

function digestOf(ranges: RowRanges): string {
  const digest = digests.get(ranges) ?? hash('sha1', ranges, 'base64');
  digests.set(ranges, digest);
  return digest;
}

/** The input of a column that is not read from the file. */
function generated(split: ParquetSplit, name: string, index: number, contents?: FileColumns) {
  const source = contents?.sources[index];
  if (contents && source?.kind === 'position') {
    const start = BigInt(contents.footer.rowGroups[split.rowGroup].firstRow);
    return { kind: 'series', series: { start, step: 1n, rows: split.weight } } as const;
  }
  if (source?.kind === 'constant') return source;
  const value = split.file.partition.get(name);
  return value === undefined ? undefined : ({ kind: 'constant', value } as const);
}

/** The columns of one row group that a scan has at hand, and the memory behind them. */
export class RowGroupColumns {
  shortlist: Shortlist | undefined;
  private readonly rows: number;
  private readonly held: (Held | undefined)[];
  private readonly rowsKey: string;
  private buffers: Uint8Array[] = [];

  /** Pins the whole chunks that are cached. */
  constructor(
    split: ParquetSplit,
    private readonly store: ColumnStore,
    contents?: FileColumns,
  ) {
    this.rows = split.weight;
    this.rowsKey = rowsKeyOf(split);
    this.held = store.columns.map(({ name }, index) => {
      const input = generated(split, name, index, contents);
      return input ? { input } : this.pin(index);
    });
  }

  /** Trades whole chunks for what is cached of just the shortlisted rows. Call before any read. */
  narrowTo(shortlist: Shortlist): void {
    const { ranges, count } = shortlist;
    if (shortlist === this.shortlist) return;
    this.shortlist = shortlist;
    if (!ranges || count === 0) return;
    for (const [index, whole] of this.held.entries()) {
      const part = (!whole || whole.pinned) && this.pin(index, ranges);
      if (!part) continue;
      if (whole?.pinned) this.store.cache?.unpin(whole.pinned);
      this.held[index] = part;
    }
  }

  /** What came from the cache, and the stored bytes that it stands for. */
  cacheCounters(group: RowGroup): Counters {
    const counters = { CachedColumnChunks: 0, CachedBytes: 0, CachedPagesNum: 0 };
    for (const [index, held] of this.held.entries()) {
      if (!held?.pinned) continue;
      const share = held.covers ? countRows(held.covers) / this.rows : 1;
      counters.CachedColumnChunks++;
      counters.CachedPagesNum += held.pinned.pages ?? 0;
      counters.CachedBytes += Math.round(group.stored(index).chunk.bytes * share);
    }
    return this.store.cache ? counters : {};
  }

  get areAllHeld(): boolean {
    return !this.held.includes(undefined);
  }

  missing(): number[] {
    return [...this.held.keys()].filter((index) => !this.held[index]);
  }

  /** Takes a column from the cache, if it was decoded before for just these rows. */
  pinPart(index: number, ranges: RowRanges): void {
    this.held[index] = this.pin(index, ranges);
  }

  /** Sets memory aside for the reads. If the pool is spent it throws, and has changed nothing. */
  allocate(reads: readonly ChunkRead[], outliveMorsel: boolean): RangeRead[] {
    const { pool, cache } = this.store;
    const allocate = (bytes: number) => {
      const into = this.store.buffers.allocate(Uint8Array, bytes);
      this.buffers.push(into);
      return into;
    };
    let ranges: RangeRead[][];
    try {
      ranges = reads.map(({ extents }) =>
        extents.map(({ offset, bytes }) => ({ offset, into: allocate(bytes) })),
      );
    } catch (error) {
      this.freeBuffers();
      throw error;
    }
    for (const [at, { index, chunk, covers }] of reads.entries()) {
      const parts = ranges[at].map(({ into }) => addressOf(into, pool));
      const owner = cache || outliveMorsel ? pool.scope().owner : undefined;
      this.held[index] = { input: { kind: 'parquet', chunk, parts, owner }, covers };
    }
    return ranges.flat();
  }

  /** The inputs that give those rows, or all. A sieve gets only the columns that are `tested`. */
  inputs(ranges?: RowRanges, tested?: readonly number[]): Omit<ScanMorsel, 'id' | 'wantsReceipt'> {
    const given = this.held.map((held, index) =>
      !tested || tested.includes(index) ? defined(held, 'input for a column') : undefined,
    );
    const columns = given.map((held) => held?.input ?? ABSENT);
    if (!ranges) return { rows: this.rows, columns };
    const rows = countRows(ranges);
    const isCoarse = ranges.length / 2 <= Math.max(FEW_RUNS, rows / MIN_RUN_ROWS);
    const areWhole = given.length > 0 && given.every((held) => held && !held.covers);
    if (!tested && isCoarse && areWhole) return { rows: this.rows, columns, runs: ranges };
    const picks = given.map((held) => {
      if (!held || held.input.kind === 'constant' || held.covers === ranges) return undefined;
      return held.covers ? positionsIn(held.covers, ranges) : ranges;
    });
    const { cache, keepsCopies } = this.store;
    const willRecur = ranges === this.shortlist?.ranges && !isCoarse;
    if (!cache || !keepsCopies || !willRecur) return { rows, columns, picks };
    const keepers = given.map((held, index) => {
      if (!held || !picks[index] || held.copy) return undefined;
      held.copy = { owner: this.store.pool.scope().owner };
      return held.copy.owner;
    });
    return { rows, columns, picks, keepers: picks.some(Boolean) ? keepers : undefined };
  }

  /** A slice has decoded the chunks that were read. */
  receive({ kept, copies }: ScanReceipt): void {
    this.freeBuffers();
    for (const [index, held] of this.held.entries()) {
      if (held?.input.kind === 'parquet' && held.input.owner !== undefined) {
        const column = defined(kept[index], 'decoded column');
        held.decoded = { owner: held.input.owner, column };
        held.input = { kind: 'cached', address: column.address };
      }
      const copy = copies?.[index];
      if (!copy || !held?.copy) continue;
      const { hasNulls, extent, pages } = defined(
        held.pinned ?? held.decoded?.column,
        'copied column',
      );
      held.copy.column = { ...copy, hasNulls, extent, pages };
    }
  }

  /** Call when neither a slice nor a read touches them. What was decoded goes to the cache. */
  release(): void {
    const { pool, cache } = this.store;
    this.freeBuffers();
    for (const [index, held] of this.held.splice(0).entries()) {
      if (!held) continue;
      const { input, covers, pinned, decoded, copy } = held;
      const owner = input.kind === 'parquet' ? input.owner : decoded?.owner;
      if (pinned) cache?.unpin(pinned);
      else if (cache && decoded)
        cache.adopt(this.key(index, covers), decoded.owner, decoded.column);
      else if (owner !== undefined) pool.release(owner);
      if (copy?.column)
        cache?.adopt(this.key(index, this.shortlist?.ranges), copy.owner, copy.column);
      else if (copy) pool.release(copy.owner);
    }
  }

  /** A part of a chunk is kept under its very rows, so it can never pass for the whole. */
  private key(index: number, covers: RowRanges | undefined): ColumnKey {
    const rows = covers ? `${digestOf(covers)}\0${this.rowsKey}` : this.rowsKey;
    return { rows, column: this.store.keys[index] };
  }

  /** A column that belies the plan counts as absent: decoding it again raises the `Miss`. */
  private pin(index: number, covers?: RowRanges): Held | undefined {
    const { cache, columns } = this.store;
    const pinned = cache?.pin(this.key(index, covers));
    if (!pinned) return undefined;
    if (bearsOut(columns[index], pinned.hasNulls, pinned.extent)) {
      return { input: { kind: 'cached', address: pinned.address }, covers, pinned };
    }
    cache?.unpin(pinned);
    return undefined;
  }

  private freeBuffers(): void {
    for (const buffer of this.buffers) this.store.buffers.free(buffer);
    this.buffers = [];
  }
}
