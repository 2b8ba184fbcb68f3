import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { Sorter } from '../../shared/runtime/sort/sorter.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import { BATCH_ROWS, type Batch } from '../../shared/vectors/vector.ts';
import {
  type PhysicalPlan,
  type RecursiveNode,
  type SortNode,
  sortKeysOf,
  type ValuesNode,
} from '../distribute/physical-plan.ts';
import type { Stream } from '../distribute/streams.ts';
import type { Column } from '../plan/expr.ts';
import { remembered } from '../plan/remembered.ts';
import { factsOfType } from '../specialize/facts.ts';
import { fillSaves, upload } from './fill-saves.ts';
import { gather } from './gather.ts';
import { conform, type LeaderSource, leaderSegment, runLeaderSegment } from './leader-segment.ts';
import type { QueryRun } from './query-run.ts';
import { recurse } from './recurse.ts';

/** Many rows from the nodes are sorted there, so only those that the leader makes can reach this. */
const MAX_SORT_BYTES = 2 ** 30;

const segmentOf = remembered(leaderSegment, (output) => output.map(({ id }) => id).join());

/** Runs a plan that ends on the leader. Rows are pulled, so a slow reader slows the nodes. */
export function leaderRows(
  plan: PhysicalPlan,
  output: readonly Column[],
  run: QueryRun,
): AsyncIterable<Batch> {
  const segment = segmentOf(plan, output);
  return runLeaderSegment(segment, counted(segment.source, run), run);
}

export function runSaves(
  stream: Exclude<Stream, { kind: 'result' }>,
  run: QueryRun,
): Promise<void> {
  if (stream.kind === 'saves') return fillSaves(stream.saves, run);
  const { save } = stream;
  return upload(save, leaderRows(save.input, save.columns, run), run);
}

async function* counted(source: LeaderSource, run: QueryRun): AsyncGenerator<Batch> {
  run.profile.count(source, { RowsProduced: 0 });
  for await (const batch of sourceRows(source, run)) {
    if (run.turns.isOver) await run.turns.next();
    run.checkCanceled();
    run.profile.count(source, { RowsProduced: batch.rows });
    yield batch;
  }
}

async function* sourceRows(source: LeaderSource, run: QueryRun): AsyncGenerator<Batch> {
  switch (source.kind) {
    case 'values':
      return yield* valueRows(source);
    case 'gather':
      return yield* limited(gather(source, run), 0, source.limit);
    case 'limit':
      return yield* limited(
        leaderRows(source.input, source.columns, run),
        source.offset - ((source.input.kind === 'gather' && source.input.skip) || 0),
        source.limit,
      );
    case 'sort':
      return yield* sorted(source, leaderRows(source.input, source.columns, run), run);
    case 'recursive': {
      const anchor = leaderRows(source.anchor, source.columns, run);
      return yield* recurse(source, anchor, () => roundRows(source, run), run);
    }
    case 'lastRows':
      return yield* defined(run.state.lastRows.get(source.id), 'rows of the last round');
    case 'union':
      for (const input of source.inputs) yield* leaderRows(input, source.columns, run);
  }
}

async function* roundRows(node: RecursiveNode, run: QueryRun): AsyncGenerator<Batch> {
  for (const stream of run.state.roundStreams(node)) {
    if (stream.kind === 'result') yield* leaderRows(node.step, node.columns, run);
    else await runSaves(stream, run);
  }
}

function* valueRows({ columns, data }: ValuesNode): Generator<Batch> {
  for (let first = 0; first < data.length; first += BATCH_ROWS) {
    const rows = data.slice(first, first + BATCH_ROWS);
    const vectorAt = ({ type }: Column, at: number) =>
      vectorOf(
        rows.map((row) => row[at]),
        classOf(type),
      );
    yield { rows: rows.length, columns: columns.map(vectorAt) };
  }
}

async function* limited(
  input: AsyncIterable<Batch>,
  offset: number,
  limit = Number.POSITIVE_INFINITY,
) {
  if (limit === 0) return;
  let passed = 0;
  for await (const batch of input) {
    const start = Math.max(offset - passed, 0);
    const end = Math.min(offset + limit - passed, batch.rows);
    if (start < end) yield end - start === batch.rows ? batch : sliceBatch(batch, start, end);
    passed += batch.rows;
    if (passed >= offset + limit) return;
  }
}

async function* sorted(node: SortNode, input: AsyncIterable<Batch>, run: QueryRun) {
  const { columns, order, limit } = node;
  const { turns } = run;
  const shapes = columns.map((column) => factsOfType(column.type));
  const sorter = new Sorter(shapes, sortKeysOf(order, columns), limit, HEAP);
  for await (const batch of input) {
    const wide = conform(batch, shapes);
    for (let first = 0; first < batch.rows; first += BATCH_ROWS) {
      sorter.append(selectRows(wide, rowRange(first, Math.min(first + BATCH_ROWS, batch.rows))));
    }
    await turns.run(sorter.trim());
    if (sorter.bytes > MAX_SORT_BYTES) {
      const message =
        'out of memory: the leader would have to sort more than 1 GiB of its own rows';
      throw new ShoalError('outOfMemory', message, {
        hint: 'Write the rows to a table first: the nodes can sort any amount.',
      });
    }
  }
  run.profile.count(node, { SortDataSize: sorter.bytes, InitialRunsCreated: 1 });
  for (const batch of sorter.finishInSteps()) {
    if (batch) yield batch;
    else if (turns.isOver) await turns.next();
  }
}
