import type { Allocator } from '../../shared/memory/allocator.ts';
import { Loan } from '../../shared/memory/loan.ts';
import { type Build, buildNow } from '../../shared/runtime/build/build-step.ts';
import { planJoinTable, type TableInput } from '../../shared/runtime/build/plan-join-table.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import { Pacer } from '../../shared/runtime/pacer.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { TableSpec } from '../../shared/task/stream-task.ts';
import { ALL_BUCKETS, type Chunk, chunkOf } from '../../shared/vectors/chunk.ts';
import type { RowSet } from '../../shared/vectors/row-set.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import { isResident, loadRowSet, loadShare, type SavedShare } from '../spill/saved-rows.ts';
import type { StreamContext } from './stream-context.ts';

/** A build that costs less than this many rows is done before a slice could hear of it. */
const MAX_INLINE_COST = 16_384;
/** Up to here, one slice is done with all the phases before several would have had word of each. */
const MAX_SEQUENCE_COST = 131_072;

export interface TableSource extends Omit<TableInput, 'rows'> {
  readonly rows: SavedShare;
}

/** The rows that are on disk are in memory only until the table has its copy of them. */
export async function buildTable(
  spec: TableSpec,
  source: TableSource,
  memory: Allocator,
  { context, counters }: { context: StreamContext; counters: Counters },
): Promise<JoinTable> {
  const started = performance.now();
  const loan = new Loan(context.scratch);
  try {
    const rows = await load(source.rows, loan, context.signal);
    const table = await runBuild(() => planJoinTable(spec, { ...source, rows }, memory), context);
    addCounters(counters, { BuildRows: table.rows, BuildTime: performance.now() - started });
    const slots = table.consecutive ? table.rows : table.heads.length;
    if (spec.keys.length > 0) addCounters(counters, { BuildBuckets: slots });
    if (table.ranks.length > 0) addCounters(counters, { RankedTables: 1 });
    else if (table.direct && table.rows > 0) {
      addCounters(counters, { DirectTables: 1, DirectSlots: slots });
    }
    return table;
  } finally {
    loan.clear();
  }
}

/** Settles only when no slice works on it any more. */
export async function runBuild<T>(plan: () => Build<T>, context: StreamContext): Promise<T> {
  context.signal.throwIfAborted();
  const build = plan();
  if (build.cost <= MAX_INLINE_COST) return buildNow(build);
  const phases = build.phases.filter((steps) => steps.length > 0);
  if (build.cost <= MAX_SEQUENCE_COST || phases.every((steps) => steps.length === 1)) {
    await context.runJob({ kind: 'build' }, [{ kind: 'sequence', steps: phases.flat() }]);
  } else {
    for (const steps of phases) await context.runJob({ kind: 'build' }, steps);
  }
  return build.result();
}

async function load(share: SavedShare, memory: Allocator, signal: AbortSignal): Promise<RowSet> {
  signal.throwIfAborted();
  const chunks: Chunk[] = [];
  const turns = new Pacer(() => signal.throwIfAborted());
  for (const chunk of chunksOf(share, memory)) {
    chunks.push(chunk);
    if (turns.isOver) await turns.next();
  }
  return { chunks, buckets: 'chunks' in share ? share.buckets : ALL_BUCKETS };
}

function* chunksOf(share: SavedShare, memory: Allocator): Generator<Chunk> {
  if ('chunks' in share) {
    for (const chunk of share.chunks) {
      if (isResident(chunk)) yield chunk;
      else yield* loadRowSet({ ...share, chunks: [chunk] }, memory).chunks;
    }
    return;
  }
  for (const piece of share) {
    for (const { batch, start, end } of loadShare([piece], memory)) {
      yield chunkOf(sliceBatch(batch, start, end));
    }
  }
}
