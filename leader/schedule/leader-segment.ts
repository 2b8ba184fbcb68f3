import { HEAP } from '../../shared/memory/allocator.ts';
import { loadSegment } from '../../shared/runtime/loader.ts';
import type { Resumable } from '../../shared/runtime/segment.ts';
import type { Shape } from '../../shared/types/value-class.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { convertVector } from '../../shared/vectors/convert.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type {
  PhysicalPlan,
  ReadNode,
  ScanNode,
  WindowNode,
  WritesNode,
} from '../distribute/physical-plan.ts';
import type { SegmentStep } from '../distribute/segments.ts';
import type { Column } from '../plan/expr.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import { factsOfType } from '../specialize/facts.ts';
import { SegmentSpecializer } from '../specialize/specialize-segment.ts';
import type { QueryRun } from './query-run.ts';

export type LeaderSource = Exclude<
  PhysicalPlan,
  SegmentStep | ScanNode | ReadNode | WindowNode | WritesNode
>;

/** UNNEST can make any number of rows of one. */
const OUTPUT_ROWS = 65_536;

/** The compiled steps at the top of a plan on the leader, and what feeds them. */
export interface LeaderSegment {
  readonly source: LeaderSource;
  readonly steps: readonly SegmentStep[];
  readonly specializer: SegmentSpecializer;
  /** Without steps it only picks columns, and needs no code. */
  readonly descriptor: Descriptor;
}

function isStep(plan: PhysicalPlan): plan is SegmentStep {
  return (
    plan.kind === 'filter' ||
    plan.kind === 'project' ||
    plan.kind === 'aggregate' ||
    plan.kind === 'unnest' ||
    plan.kind === 'join'
  );
}

/**
 * The leader guesses nothing: its code takes any value of its types. It sees few rows, and this
 * way it never misses, nor changes when the nodes run a stream again in wider classes.
 */
export function leaderSegment(plan: PhysicalPlan, output: readonly Column[]): LeaderSegment {
  const steps: SegmentStep[] = [];
  let source = plan;
  for (; isStep(source); source = source.input) steps.unshift(source);
  if (
    source.kind === 'scan' ||
    source.kind === 'read' ||
    source.kind === 'window' ||
    source.kind === 'writes'
  )
    throw new Error('the leader reads and writes no tables');

  const specializer = new SegmentSpecializer(false, () => []);
  for (const { id, type } of source.columns) specializer.addSourceColumn([id], factsOfType(type));
  for (const step of steps) specializer.add(step);
  const descriptor = specializer.describe(output.map((column) => column.id));
  return { source, steps, specializer, descriptor };
}

export function conform({ rows, columns }: Batch, shapes: readonly Shape[]): Batch {
  return {
    rows,
    columns: columns.map((vector, at) => convertVector(vector, rows, shapes[at].class)),
  };
}

export async function* runLeaderSegment(
  { descriptor, specializer, steps }: LeaderSegment,
  input: AsyncIterable<Batch>,
  run: QueryRun,
): AsyncGenerator<Batch> {
  if (descriptor.steps.length === 0) {
    const slots = descriptor.output.flatMap((term) => (term.op === 'column' ? term.slot : []));
    for await (const { rows, columns } of input)
      yield { rows, columns: slots.map((slot) => columns[slot]) };
    return;
  }
  const [code] = await run.code.compile([descriptor]);
  const constants = specializer.scope.constants.values;
  const instance = loadSegment(code.hash, code.code).open({
    constants,
    tables: [],
    keyFilters: [],
    memory: HEAP,
  });
  const output = new BatchBuilder(descriptor.output, HEAP);
  const stream = run.profile.streams.length - 1;
  const slice = { node: -1, slice: 0, startMs: 0, endMs: 0, activeMs: 0, rows: 0 };
  const charge = (start: number) => {
    slice.startMs ||= start;
    slice.endMs = performance.now();
    slice.activeMs += slice.endMs - start;
  };
  async function* collect(work: Resumable): AsyncGenerator<Batch> {
    let start = performance.now();
    instance.seat?.take();
    for (const selection of work) {
      if (selection) output.append(selection);
      if (output.rows < OUTPUT_ROWS && !run.turns.isOver) continue;
      charge(start);
      if (output.rows >= OUTPUT_ROWS) yield output.take();
      if (run.turns.isOver) await run.turns.next();
      start = performance.now();
      instance.seat?.take();
    }
    charge(start);
    if (output.rows > 0) yield output.take();
  }
  try {
    for await (const batch of input) {
      slice.rows += batch.rows;
      yield* collect(instance.push(conform(batch, descriptor.source), 0, batch.rows));
    }
    yield* collect(instance.finish());
  } finally {
    instance.seat?.leave();
    const counted = instance.counters();
    for (const [at, counters] of counted.entries()) {
      run.profile.count(specializer.counted[at], counters);
    }
    const rows = { inputRows: slice.rows, outputRows: counted.at(-1)?.RowsProduced ?? slice.rows };
    const slices = slice.endMs > 0 ? [slice] : [];
    run.profile.ran({ segment: steps, stream, code, ...rows, counters: {}, slices });
  }
}
