import { Loan } from '../../shared/memory/loan.ts';
import { Merge } from '../../shared/runtime/sort/merge.ts';
import type { Ordered } from '../../shared/runtime/sort/sorter.ts';
import { addCounters } from '../../shared/task/stream-report.ts';
import type { Batch, SortKey } from '../../shared/vectors/vector.ts';
import { freeBatch, readSpilled, type SpilledChunk } from '../spill/spilled-chunk.ts';
import { TapeWriter } from './tape.ts';
import { fanIn, type Workspace } from './workspace.ts';

/** Sorted rows: batches in the pool, or a tape. It is read once. */
export type Run = readonly (Batch | SpilledChunk)[];

/** Rows, each lot good until the next is asked for, and pauses between them. */
export type Flow = Generator<Ordered | undefined, void>;

export interface Sorting {
  readonly order: readonly SortKey[];
  /** Only this many first rows are wanted. */
  readonly limit?: number;
}

/** The rows of any number of runs, in order. Of equal rows, the earlier run's come first. */
export function* merged(runs: readonly Run[], sorting: Sorting, space: Workspace): Flow {
  yield* mergeAtOnce(yield* fewer(runs, fanIn(space), sorting, space), sorting, space);
}

/** Merges neighbours until at most `most` runs are on disk, and rewrites no more than that takes. */
export function* fewer(
  given: readonly Run[],
  most: number,
  sorting: Sorting,
  space: Workspace,
): Generator<undefined, readonly Run[]> {
  const runs = [...given];
  for (let at = 0; ; at++) {
    const surplus = runs.filter(([page]) => 'path' in page).length - most;
    if (surplus <= 0) return runs;
    if (at >= runs.length - 1) at = 0;
    const neighbours = runs.slice(at, at + Math.min(surplus + 1, fanIn(space)));
    const tape = new TapeWriter(space);
    for (const rows of mergeAtOnce(neighbours, sorting, space)) yield* tape.append(rows);
    runs.splice(at, neighbours.length, tape.finish());
  }
}

function* mergeAtOnce(runs: readonly Run[], sorting: Sorting, space: Workspace) {
  if (runs.length > 1) addCounters(space.counters, { TotalMergesPerformed: 1 });
  const memory = new Loan(space.memory);
  const merge = new Merge(sorting.order, memory);
  const readers = runs.map((run) => batchesOf(run, { ...space, memory }));
  const advance = (run: number) => {
    const next = readers[run].next();
    if (!next.done) merge.feed(run, next.value);
  };
  for (const run of runs.keys()) advance(run);
  for (let wanted = sorting.limit ?? Infinity; wanted > 0 && merge.hasRows; ) {
    const { batch, order, spent } = merge.next();
    yield { batch, order: order.subarray(0, wanted) };
    wanted -= order.length;
    if (spent !== undefined) advance(spent);
  }
  memory.clear();
  if (sorting.limit === undefined) return;
  for (const page of runs.flat()) if ('path' in page) space.spill.free(page);
}

/** Each page's file goes as it is read, so a merge needs no more disk than its input. */
export function* batchesOf(run: Run, { memory, spill }: Workspace): Generator<Batch, void> {
  for (const page of run) {
    if (!('path' in page)) {
      yield page;
      continue;
    }
    const batch = readSpilled(page, memory);
    spill.free(page);
    yield batch;
    freeBatch(batch, memory);
  }
}
