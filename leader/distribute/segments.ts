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

/** The rows of a join's table that no probe matched, or for a right semi join those that one did. */
export interface TableRows {
  readonly kind: 'tableRows';
  readonly join: JoinNode;
}

export type SegmentSource = ScanNode | ReadNode | WindowNode | TableRows;
export type SegmentStep = FilterNode | ProjectNode | JoinNode | UnnestNode | AggregateNode;
export type Sink = Save | GatherNode | WriteSink;

/** Steps that are fused into one module. Without a sink it only flags the rows of a table. */
export interface Segment {
  readonly source: SegmentSource;
  readonly steps: readonly SegmentStep[];
  readonly sink?: Sink;
}

/** Cuts all that streams into a sink. Each arm of a union gets its own copy of the steps above. */
export function segmentsInto(sink: Sink): Segment[] {
  return cut(sink.input, [], sink);
}

function cut(plan: PhysicalPlan, above: readonly SegmentStep[], sink: Sink | undefined): Segment[] {
  switch (plan.kind) {
    case 'scan':
    case 'read':
    case 'window':
      return [{ source: plan, steps: above, sink }];
    case 'filter':
    case 'project':
    case 'unnest':
    case 'aggregate':
      return cut(plan.input, [plan, ...above], sink);
    case 'union':
      return plan.inputs.flatMap((input) => cut(input, above, sink));
    case 'join': {
      const tableRows: Segment = { source: { kind: 'tableRows', join: plan }, steps: above, sink };
      if (plan.type === 'rightSemi' || plan.type === 'rightAnti') {
        return [...cut(plan.input, [plan], undefined), tableRows];
      }
      const probes = cut(plan.input, [plan, ...above], sink);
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
