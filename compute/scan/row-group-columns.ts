import { defined } from '../../shared/errors/assert.ts';
import { bearsOut } from '../../shared/formats/parquet/decode-chunk.ts';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import { positionsIn } from '../../shared/pruning/range-sets.ts';
import type { RangeRead } from '../../shared/storage/storage.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import { addressOf } from './addresses.ts';
import type { ChunkRead } from './chunk-reads.ts';
import type { CachedColumn, ColumnCache, ColumnKey } from './column-cache.ts';
import type { ColumnInput, KeptColumn, ScanMorsel } from './scan.ts';

/** What the row groups of one scan share. */
export interface ColumnStore {
  readonly columns: readonly ScanColumn[];
  /** Their part of the cache's keys. */
  readonly keys: readonly string[];
  readonly pool: Pool;
  readonly buffers: Scope;
  /** Undefined if it is turned off. */
  readonly cache: ColumnCache | undefined;
}

interface Held {
  input: ColumnInput;
  /** The rows that it has; all if undefined. */
  readonly covers?: RowRanges;
  readonly pinned?: CachedColumn;
  /** Once a slice has decoded it for an owner. */
  decoded?: { readonly owner: number; readonly column: KeptColumn };
}

const ABSENT: ColumnInput = { kind: 'absent' };

/** The columns of one row group that a scan has at hand, and the memory behind them. */
export class RowGroupColumns {
  private readonly held: (Held | undefined)[];
  private readonly rowsKey: string;
  private buffers: Uint8Array[] = [];

  /** Pins the whole chunks that are cached. */
  constructor(
    { id, file }: ParquetSplit,
    private readonly store: ColumnStore,
  ) {
    this.rowsKey = `${file.version} ${id}`;
    this.held = store.columns.map(({ name }, index) => {
      const value = file.partition.get(name);
      return value === undefined ? this.pin(index) : { input: { kind: 'constant', value } };
    });
  }

  get cachedChunks(): number {
    return this.held.filter((held) => held?.pinned).length;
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

  /** The inputs that give those rows, or all. Columns that are not `wanted` are left absent. */
  inputs(ranges?: RowRanges, wanted?: readonly number[]): Pick<ScanMorsel, 'columns' | 'picks'> {
    const given = this.held.map((held, index) =>
      !wanted || wanted.includes(index) ? defined(held, 'input for a column') : undefined,
    );
    const columns = given.map((held) => held?.input ?? ABSENT);
    if (!ranges) return { columns };
    const picks = given.map((held) => {
      if (!held || held.input.kind === 'constant' || held.covers === ranges) return undefined;
      return held.covers ? positionsIn(held.covers, ranges) : ranges;
    });
    return { columns, picks };
  }

  /** A slice has decoded the chunks that were read. */
  receive(kept: readonly (KeptColumn | undefined)[]): void {
    this.freeBuffers();
    for (const [index, held] of this.held.entries()) {
      if (held?.input.kind !== 'parquet' || held.input.owner === undefined) continue;
      const column = defined(kept[index], 'decoded column');
      held.decoded = { owner: held.input.owner, column };
      held.input = { kind: 'cached', address: column.address };
    }
  }

  /** Call when neither a slice nor a read touches them. What was decoded goes to the cache. */
  release(): void {
    const { pool, cache } = this.store;
    this.freeBuffers();
    for (const [index, held] of this.held.splice(0).entries()) {
      if (!held) continue;
      const { input, covers, pinned, decoded } = held;
      const owner = input.kind === 'parquet' ? input.owner : decoded?.owner;
      if (pinned) cache?.unpin(pinned);
      else if (cache && decoded)
        cache.adopt(this.key(index, covers), decoded.owner, decoded.column);
      else if (owner !== undefined) pool.release(owner);
    }
  }

  /** A part of a chunk is kept under its very rows, so it can never pass for the whole. */
  private key(index: number, covers: RowRanges | undefined): ColumnKey {
    const rows = covers ? `${covers.join()}\0${this.rowsKey}` : this.rowsKey;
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
