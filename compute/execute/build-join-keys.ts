import { Loan } from '../../shared/memory/loan.ts';
import { layOutKeyFilter, planKeyFilter } from '../../shared/runtime/build/key-filter.ts';
import { indexingOf } from '../../shared/runtime/build/table-size.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import type { KeyFilterSpec } from '../../shared/task/stream-task.ts';
import { ALL_BUCKETS, type Chunk } from '../../shared/vectors/chunk.ts';
import { boundsOfColumn } from '../../shared/vectors/row-set.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import { JoinKeys } from '../scan/join-keys.ts';
import {
  bytesOnDisk,
  columnsIn,
  loadRowSet,
  loadShare,
  rowsIn,
  type SavedChunk,
} from '../spill/saved-rows.ts';
import { blocksWithin } from './bucket-runs.ts';
import { runBuild } from './build-table.ts';
import { filterRoom } from './operator-room.ts';
import type { StreamContext } from './stream-context.ts';

/** Read at a time, by the node's main thread. */
const KEY_BLOCK_BYTES = 8 << 20;

/**
 * The chunks have one column. Short of memory, the filter gets fewer bits, and so passes more rows,
 * and keys that are on disk stay there, so that scans skip only by their range. A table of the same
 * keys that ranks them has the filter's bits already, and a probe then finds its word in the cache.
 */
export async function buildJoinKeys(
  chunks: readonly SavedChunk[],
  { mayIndexDirectly }: KeyFilterSpec,
  { memory }: SavedBuffer,
  context: StreamContext,
  twin?: () => Promise<JoinTable>,
): Promise<JoinKeys> {
  context.signal.throwIfAborted();
  const all = { chunks, buckets: ALL_BUCKETS };
  const maxBytes = filterRoom(context);
  const { exactKeyLimit } = context.task.settings;
  const options = { mayIndexDirectly, exactKeyLimit, maxBytes };
  if (bytesOnDisk(all) <= Math.min(maxBytes, KEY_BLOCK_BYTES)) {
    const keys = loadRowSet(all, memory).chunks;
    const filter =
      (twin && mayIndexDirectly && (await filterOfRanked(keys, twin))) ||
      (await runBuild(() => planKeyFilter(keys, options, memory), context));
    return new JoinKeys(
      filter,
      keys.map(({ batch }) => batch),
    );
  }

  const keys = {
    rows: rowsIn(all),
    class: columnsIn(all)[0].class,
    bounds: boundsOfColumn(chunks, 0),
  };
  const layout = layOutKeyFilter(keys, options, memory);
  await context.runJob({ kind: 'build' }, layout.clear);
  const loan = new Loan(context.scratch);
  for (const block of blocksWithin(all, KEY_BLOCK_BYTES)) {
    const batches = loadShare(block, loan).map(({ batch, start, end }) =>
      sliceBatch(batch, start, end),
    );
    await context.runJob({ kind: 'build' }, [layout.add(batches)]);
    loan.clear();
  }
  return new JoinKeys(layout.result(), undefined);
}

async function filterOfRanked(keys: readonly Chunk[], twin: () => Promise<JoinTable>) {
  const bounds = boundsOfColumn(keys, 0);
  const rows = rowsIn({ chunks: keys, buckets: ALL_BUCKETS });
  // Any other table is not worth waiting for.
  if (!bounds || indexingOf(rows, bounds.max - bounds.min + 1) !== 'byRank') return undefined;
  const { bits, keyedRows, shift } = await twin();
  if (bits.length === 0) return undefined;
  return { ...bounds, bits, hashes: new Int32Array(0), direct: true, shift, keys: keyedRows };
}
