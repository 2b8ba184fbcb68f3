import type {
  AggregateNode,
  FilterNode,
  GatherNode,
  JoinNode,
  PhysicalPlan,
  ProjectNode,
  ReadNode,
  Save,
  ScanNode,
  UnnestNode,
  WindowNode,
  WriteSink,
} from './physical-plan.ts';
import type { Stage } from './stage.ts';

/** The rows of a join's table that no probe matched, or for a right semi join those that one did. */
export interface TableRows {
  readonly kind: 'tableRows';
  readonly join: JoinNode;
  /** Set if the join runs in passes, which leave those rows in a buffer. */
  readonly stage?: Stage;
}

export type SegmentSource = ScanNode | ReadNode | WindowNode | TableRows;
export type SegmentStep = FilterNode | ProjectNode | JoinNode | UnnestNode | AggregateNode;
export type Sink = Save | GatherNode | WriteSink;

/** Steps that are fused into one module. Without a sink it only flags the rows of a table. */
export interface Segment {
  readonly source: SegmentSource;
  readonly steps: readonly SegmentStep[];
  readonly sink?: Sink;
  /** Set if that is its source, and its first step is a join that runs in passes. */
  readonly stage?: Stage;
}

export type Stages = ReadonlyMap<JoinNode, Stage>;

/** Whether the client may get rows before the stream ends. Sorted rows and totals wait. */
export function streamsRows(sink: Sink): boolean {
  if (sink.kind !== 'gather' || sink.order.length > 0) return false;
  return sink.input.kind !== 'aggregate' || sink.input.keys.length > 0;
}

/**
 * Cuts all that streams into a sink. Each arm of a union gets its own copy of the steps above. A
 * segment comes after those that fill its stage or flag its table.
 */
export function segmentsInto(sink: Sink, stages: Stages = new Map()): Segment[] {
  return cut(sink.input, [], sink, stages);
}

function cut(
  plan: PhysicalPlan,
  above: readonly SegmentStep[],
  sink: Sink | undefined,
  stages: Stages,
): Segment[] {
  switch (plan.kind) {
    case 'scan':
    case 'read':
    case 'window':
      return [{ source: plan, steps: above, sink }];
    case 'filter':
    case 'project':
    case 'unnest':
    case 'aggregate':
      return cut(plan.input, [plan, ...above], sink, stages);
    case 'union':
      return plan.inputs.flatMap((input) => cut(input, above, sink, stages));
    case 'join': {
      const source = { kind: 'tableRows', join: plan, stage: stages.get(plan) } as const;
      const tableRows: Segment = { source, steps: above, sink };
      if (plan.type === 'rightSemi' || plan.type === 'rightAnti') {
        return [...cutProbes(plan, [], undefined, stages), tableRows];
      }
      const probes = cutProbes(plan, above, sink, stages);
      return plan.type === 'right' || plan.type === 'full' ? [...probes, tableRows] : probes;
    }
    case 'values':
    case 'gather':
    case 'sort':
    case 'limit':
    case 'recursive':
    case 'lastRows':
    case 'writes':
      throw new Error(`a ${plan.kind} step runs on the leader, not in a node's segment`);
  }
}

function cutProbes(
  join: JoinNode,
  above: readonly SegmentStep[],
  sink: Sink | undefined,
  stages: Stages,
): Segment[] {
  const steps = [join, ...above];
  const stage = stages.get(join);
  if (!stage) return cut(join.input, steps, sink, stages);
  const filling = stage.isNew ? segmentsInto(stage.read.save, stages) : [];
  return [...filling, { source: stage.read, steps, sink, stage }];
}
