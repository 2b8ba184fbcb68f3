// A join whose table would not fit. Both sides lie in buckets of the keys' hash, and each pass joins
// as many buckets as fit. A bucket that is too large by itself is split by another hash. Rows that no
// hash can part, those of one key or of a nested loop, are built a block at a time, and all their
// probes meet each block.

import { isOutOfMemory } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { LEAST_OPERATOR_BYTES } from '../../shared/memory/budget.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import type { BucketRun } from '../../shared/task/routing.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { PassesSpec, TableSpec } from '../../shared/task/stream-task.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import type { SavedMorsel } from '../slice/protocol.ts';
import { rowsIn, type SavedRows, type SavedShare } from '../spill/saved-rows.ts';
import { blocksWithin, runsWithin, weigh } from './bucket-runs.ts';
import { buildTable, type TableSource } from './build-table.ts';
import { passRoom } from './operator-room.ts';
import { copyToBuffer, isWorthSplitting } from './regroup.ts';
import { rowMorsels, tableRows } from './saved-morsels.ts';
import type { StreamContext } from './stream-context.ts';

/** Rows, and the columns whose hash picked their buckets. */
export interface JoinSide {
  readonly rows: SavedRows;
  readonly partitionBy: readonly number[];
}

/** Good until the next is asked for. */
export interface Pass {
  readonly table: JoinTable;
  readonly morsels: readonly SavedMorsel[];
}

interface Pair {
  readonly build: SavedRows;
  readonly probe: SavedRows;
}

type Passes = AsyncGenerator<Pass, void, void>;

export class JoinPasses {
  private readonly buildKeys: readonly number[];
  private room = 0;

  constructor(
    private readonly table: TableSpec,
    private readonly spec: PassesSpec,
    private readonly context: StreamContext,
    private readonly counters: Counters,
  ) {
    this.buildKeys = table.keys.map((key) => key.column);
  }

  async *of(build: JoinSide, probe: JoinSide): Passes {
    const weight = weigh(build.rows);
    this.room = await passRoom(this.context, weight);
    if (weight <= this.room || this.buildKeys.length === 0) {
      const crowding = this.context.task.nodes.length;
      return yield* this.inBlocks(build.rows, probe.rows, { ...build, crowding });
    }
    const copies: SavedBuffer[] = [];
    const byKeys = ({ rows, partitionBy }: JoinSide, keys: readonly number[]) =>
      `${partitionBy}` === `${keys}` ? rows : this.regroup(rows, keys, 0, copies);
    const pair = {
      build: await byKeys(build, this.buildKeys),
      probe: await byKeys(probe, this.spec.keys),
    };
    yield* this.byBuckets(pair, 0);
    for (const copy of copies) copy.release();
  }

  /** Below level 0, all the keys lie in one `bucket` of the usual hash, which places them in a table. */
  private async *byBuckets({ build, probe }: Pair, level: number, bucket?: BucketRun): Passes {
    const wholeWeight = weigh(build);
    for (const run of runsWithin(build, this.room)) {
      const pair = { build: run.rows, probe: matching(probe, run.rows.buckets, build.buckets) };
      if (rowsIn(pair.probe) === 0 && this.spec.leftovers?.matched !== 0) continue;
      const within = bucket ?? run.rows.buckets;
      if (run.weight > this.room && isWorthSplitting(run, level, wholeWeight)) {
        yield* this.split(pair, level + 1, within);
      } else {
        const partitionBy = level === 0 ? this.buildKeys : [];
        yield* this.inBlocks(pair.build, pair.probe, { partitionBy, crowding: 1, within });
      }
    }
  }

  private async *split({ build, probe }: Pair, level: number, bucket: BucketRun): Passes {
    const copies: SavedBuffer[] = [];
    const finer = {
      build: await this.regroup(build, this.buildKeys, level, copies),
      probe: await this.regroup(probe, this.spec.keys, level, copies),
    };
    addCounters(this.counters, { PartitionsSplit: 1 });
    yield* this.byBuckets(finer, level, bucket);
    for (const copy of copies) copy.release();
  }

  private regroup(rows: SavedRows, keys: readonly number[], level: number, copies: SavedBuffer[]) {
    const into = this.context.temporaryBuffer();
    copies.push(into);
    return copyToBuffer(rows, { into, keys, level }, this.context, this.counters);
  }

  /** As a rule the rows fit, and are one block. */
  private async *inBlocks(
    build: SavedRows,
    probe: SavedRows,
    layout: Omit<TableSource, 'rows'>,
  ): Passes {
    const { context, counters } = this;
    const blocks: SavedShare[] =
      weigh(build) <= this.room ? [build] : blocksWithin(build, this.room);
    const flags = new Loan(context.scratch);
    let morsels: readonly SavedMorsel[] | undefined;
    for (let rows = blocks.shift(); rows; rows = blocks.shift()) {
      const isWhole = rows === build;
      const memory = new Loan(context.scratch);
      const partitionBy = isWhole ? layout.partitionBy : [];
      const table = await this.tryToBuild({ ...layout, rows, partitionBy }, memory);
      if (!table) {
        blocks.unshift(...blocksWithin(rows, this.room));
        continue;
      }
      morsels ??= this.morselsOf(probe, isWhole ? undefined : flags);
      addCounters(counters, isWhole ? { JoinPasses: 1 } : { JoinPasses: 1, JoinBlocks: 1 });
      yield { table: { ...table, hasMoreBlocks: blocks.length > 0 }, morsels };
      await this.saveLeftovers(table);
      memory.clear();
    }
    flags.clear();
  }

  /** Other queries may have taken the room, or left it in pieces. Then passes get smaller. */
  private async tryToBuild(source: TableSource, memory: Loan): Promise<JoinTable | undefined> {
    const { context, counters } = this;
    try {
      const spareBytes = this.room / 2;
      return await buildTable(this.table, { ...source, spareBytes }, memory, { context, counters });
    } catch (error) {
      memory.clear();
      this.room = Math.min(this.room, weigh(source.rows)) / 2;
      if (isOutOfMemory(error) && this.room >= LEAST_OPERATOR_BYTES) return undefined;
      throw error;
    }
  }

  private morselsOf(probe: SavedRows, flags: Allocator | undefined): SavedMorsel[] {
    const morsels = rowMorsels(probe, this.context.placement);
    if (!this.spec.flagsProbes) return morsels;
    return morsels.map((morsel) => ({
      ...morsel,
      matched: flags?.allocate(Int8Array, rowsIn(morsel.share)).fill(0) ?? 'never',
    }));
  }

  private async saveLeftovers(table: JoinTable): Promise<void> {
    const { context, counters } = this;
    const { leftovers } = this.spec;
    if (!leftovers) return;
    const copy = { into: context.buffer(leftovers.buffer), flag: leftovers.matched };
    await copyToBuffer(tableRows(table), copy, context, counters);
  }
}

/**
 * The probes that go with a run of the build side's buckets. Any beyond those that were built, which
 * can match nothing, go with the first run or the last.
 */
function matching({ chunks, buckets }: SavedRows, run: BucketRun, built: BucketRun): SavedRows {
  const clamp = (bucket: number) => Math.min(Math.max(bucket, buckets[0]), buckets[1]);
  const first = run[0] === built[0] ? buckets[0] : clamp(run[0]);
  return { chunks, buckets: [first, run[1] === built[1] ? buckets[1] : clamp(run[1])] };
}
