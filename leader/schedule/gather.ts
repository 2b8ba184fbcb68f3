import { HEAP } from '../../shared/memory/allocator.ts';
import { mergeRuns } from '../../shared/runtime/sort/merge.ts';
import { type ExchangeMessage, NO_MORSEL } from '../../shared/task/exchange.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import { countArrivals } from '../../shared/task/transfer.ts';
import { decodeBatch } from '../../shared/vectors/ipc.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { type GatherNode, sortKeysOf } from '../distribute/physical-plan.ts';
import type { PhaseClock } from '../profile/phase-clock.ts';
import { Attempt, Rerun } from './attempt.ts';
import { interleave } from './interleave.ts';
import type { QueryRun } from './query-run.ts';
import { RETURN_CHANNEL } from './sink-specs.ts';

interface MorselRows {
  readonly morsel: string;
  readonly batch: Batch;
}

/** A node's rows ended because some node failed or missed; `Attempt.finish` tells which. */
class CutShort extends Error {}

/** Made once: an abort without a reason builds a stack trace each time. */
const HUNG_UP = new Error('the leader wants no more rows');

/**
 * Runs the segments under a gather and gives their rows as they come. After a miss it runs them
 * again, and passes on of each morsel only the rows that it has not passed on before.
 */
export async function* gather(node: GatherNode, run: QueryRun): AsyncGenerator<Batch> {
  const passedOn = new Map<string, number>();
  for (;;) {
    try {
      yield* tryGather(node, run, passedOn);
      return;
    } catch (error) {
      if (!(error instanceof Rerun)) throw error;
    }
  }
}

async function* tryGather(node: GatherNode, run: QueryRun, passedOn: Map<string, number>) {
  const attempt = await Attempt.start(run, [...run.state.lastSaves, node]);
  const hangUp = new AbortController();
  // A fetch that reaches a node after the query's release would wait for its stream for ever.
  const onCancel = () => hangUp.abort();
  run.signal.addEventListener('abort', onCancel);
  const counters: Counters = {};
  const runs = run.nodes.map((_, at) =>
    decoded(countArrivals(messagesOf(at, attempt, run, hangUp.signal), counters)),
  );
  const awaited = timingWaits(run.clock);
  let readerLeft = true;
  try {
    // A merge gives no row until every node has sorted all of its own, and so cannot miss.
    if (node.order.length > 0)
      yield* mergeRuns(runs.map(awaited).map(batchesOf), sortKeysOf(node.order, node.columns));
    else yield* withoutRepeats(awaited(interleave(runs)), passedOn);
    readerLeft = false;
  } catch (error) {
    readerLeft = false;
    attempt.stop();
    await attempt.finish();
    throw error;
  } finally {
    run.signal.removeEventListener('abort', onCancel);
    hangUp.abort(HUNG_UP);
    run.profile.count(node, counters);
    if (readerLeft) await attempt.abandon();
  }
  await attempt.finish();
}

async function* messagesOf(at: number, attempt: Attempt, run: QueryRun, signal: AbortSignal) {
  const returned = attempt.returned[at];
  for (let message = await returned.next(); message; message = await returned.next()) {
    yield message;
  }
  if (returned.hasMore) {
    const { id: query, nodes } = run;
    const request = {
      kind: 'return',
      query,
      stream: attempt.stream,
      channel: RETURN_CHANNEL,
    } as const;
    yield* nodes[at].fetch(request, signal);
  }
  if (!(await attempt.isWellAfter(at))) throw new CutShort();
}

async function* decoded(messages: AsyncIterable<ExchangeMessage>): AsyncGenerator<MorselRows> {
  for await (const { morsel, batch } of messages) yield { morsel, batch: decodeBatch(batch, HEAP) };
}

/** The statement executes while the leader waits for any of these inputs, and else it merges. */
function timingWaits(clock: PhaseClock) {
  let waits = 0;
  const addWaits = (count: number) => {
    waits += count;
    clock.enter(waits > 0 ? 'execute' : 'merge');
  };
  return async function* (rows: AsyncIterable<MorselRows>) {
    addWaits(1);
    for await (const each of rows) {
      addWaits(-1);
      yield each;
      addWaits(1);
    }
    addWaits(-1);
  };
}

async function* batchesOf(rows: AsyncIterable<MorselRows>): AsyncGenerator<Batch> {
  for await (const { batch } of rows) yield batch;
}

async function* withoutRepeats(rows: AsyncIterable<MorselRows>, passedOn: Map<string, number>) {
  const seen = new Map<string, number>();
  // A rerun would not repeat these, so they wait until no node can miss any more.
  const totals: Batch[] = [];
  for await (const { morsel, batch } of rows) {
    if (morsel === NO_MORSEL) {
      totals.push(batch);
      continue;
    }
    const first = seen.get(morsel) ?? 0;
    seen.set(morsel, first + batch.rows);
    const repeated = (passedOn.get(morsel) ?? 0) - first;
    if (repeated >= batch.rows) continue;
    passedOn.set(morsel, first + batch.rows);
    yield repeated > 0 ? sliceBatch(batch, repeated, batch.rows) : batch;
  }
  yield* totals;
}
