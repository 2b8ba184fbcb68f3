// A bucket that is too large for a hash table is saved again, in buckets of another hash.

import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { ALL_BUCKETS } from '../../shared/vectors/chunk.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import { COPY_ROWS } from '../slice/copy-rows.ts';
import { columnsIn, rowsIn, type SavedRows, type SavedShare } from '../spill/saved-rows.ts';
import { runsWithin, type WeighedRows, weigh } from './bucket-runs.ts';
import { mergeRoom } from './operator-room.ts';
import { rowMorsels } from './saved-morsels.ts';
import type { StreamContext } from './stream-context.ts';

export interface Copy {
  readonly into: SavedBuffer;
  /** The columns whose hash picks each row's bucket, and which hash of them: 0 is the usual one. */
  readonly keys?: readonly number[];
  readonly level?: number;
  /** Copies only the rows whose last column is this. */
  readonly flag?: 0 | 1;
}

/** Has the slices add rows to a buffer, and gives all that it then holds. */
export async function copyToBuffer(
  share: SavedShare,
  { into, keys = [], level, flag }: Copy,
  context: StreamContext,
  counters: Counters,
): Promise<SavedRows> {
  const shapes = columnsIn(share).map((column) => ({ class: column.class, nullable: true }));
  const work = {
    kind: 'segment',
    position: 0,
    codeHash: COPY_ROWS,
    constants: flag === undefined ? [] : [flag],
    slices: context.slices,
    tables: [],
    keyFilters: [],
    sink: { kind: 'save', buffer: into.id, shapes, partitionBy: keys, level },
    scratchOwner: context.scratchOwner,
    sinkOwner: into.memory.owner,
  } as const;
  for (const { result } of await context.runJob(work, rowMorsels(share, context.placement))) {
    into.add(result?.sink.chunks ?? []);
    const { SpilledBytes = 0, SpilledRows = 0, BlocksCreated = 0 } = result?.sink.counters ?? {};
    if (SpilledRows > 0) addCounters(counters, { SpilledBytes, SpilledRows, BlocksCreated });
  }
  return { chunks: into.chunks, buckets: ALL_BUCKETS };
}

/** If a split left most of its rows together, they are of one key, and no hash will part them. */
export function isWorthSplitting(run: WeighedRows, level: number, splitWeight: number): boolean {
  return rowsIn(run.rows) > 1 && (level === 0 || run.weight <= splitWeight / 2);
}

/**
 * A buffer's rows as parts that each hold all the rows of their keys, and whose groups one slice can
 * merge in its share of the budget.
 */
export async function wholeGroups(
  rows: SavedRows,
  buffer: SavedBuffer,
  context: StreamContext,
  counters: Counters,
): Promise<readonly SavedRows[]> {
  const keys = buffer.partitionBy;
  const total = weigh(rows);
  const room = mergeRoom(context, total);
  async function split(whole: WeighedRows, level: number): Promise<SavedRows[]> {
    const parts: SavedRows[] = [];
    for (const run of runsWithin(whole.rows, room)) {
      if (run.weight <= room || !isWorthSplitting(run, level, whole.weight)) parts.push(run.rows);
      else {
        const copy = { into: context.bufferWithin(buffer), keys, level: level + 1 };
        const finer = await copyToBuffer(run.rows, copy, context, counters);
        addCounters(counters, { PartitionsSplit: 1 });
        parts.push(...(await split({ rows: finer, weight: run.weight }, level + 1)));
      }
    }
    return parts;
  }
  return total <= room ? [rows] : split({ rows, weight: total }, 0);
}
