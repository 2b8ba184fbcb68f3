import type { JoinNode, Save } from '../distribute/physical-plan.ts';
import type { Segment, SegmentSource, SegmentStep, Sink } from '../distribute/segments.ts';
import type { LeaderSource } from '../schedule/leader-segment.ts';

// The steps of a segment, by Redshift's names.

function joinNames({ keys, build, type }: JoinNode): string[] {
  return [
    `${keys.length > 0 ? 'hjoin' : 'nloop'} #${build.buffer}${type === 'inner' ? '' : ` (${type})`}`,
  ];
}

export function stepNames(steps: readonly SegmentStep[]): string[] {
  return steps.flatMap((step) => {
    switch (step.kind) {
      case 'filter':
        return 'filter';
      case 'project':
        return step.items.every((item) => item.expr.kind === 'column') ? [] : 'project';
      case 'unnest':
        return 'unnest';
      case 'join':
        return joinNames(step);
      default:
        return `${step.calls.length > 0 ? 'aggr' : 'unique'}${step.phase === 'whole' ? '' : ` (${step.phase})`}`;
    }
  });
}

function sourceName(source: SegmentSource): string {
  if (source.kind === 'window') {
    return chain([sourceName(source.input), ...(source.isSorted ? [] : ['sort']), 'window']);
  }
  if (source.kind === 'scan') return `scan ${source.source.name}`;
  if (source.kind === 'read') return `scan #${source.save.buffer}`;
  return `scan #${source.join.build.buffer} (${source.join.type === 'rightSemi' ? 'matched' : 'unmatched'})`;
}

export function saveNames({ part, buffer, purpose }: Save): string[] {
  const move = { local: [], all: ['bcast'], buckets: ['dist'] }[part];
  const names = purpose === 'hash' ? [...move, 'hash'] : move.length > 0 ? move : ['save'];
  return [...names.slice(0, -1), `${names.at(-1)} #${buffer}`];
}

function sinkNames(sink: Sink | undefined): string[] {
  if (!sink) return [];
  if (sink.kind === 'save') return saveNames(sink);
  const sort = sink.order.length > 0 ? ['sort'] : [];
  if (sink.kind === 'write') return [...sort, `${sink.target.kind} ${sink.target.name}`];
  return [...sort, ...(sink.limit === undefined ? [] : [`limit ${sink.limit}`]), 'return'];
}

export function segmentNames({ source, steps, sink }: Segment): string[] {
  return [sourceName(source), ...stepNames(steps), ...sinkNames(sink)];
}

export function leaderSourceName(source: LeaderSource): string {
  if (source.kind === 'gather') return source.order.length > 0 ? 'merge' : 'scan returned rows';
  if (source.kind === 'lastRows') return 'scan last round';
  return source.kind === 'values' ? 'scan values' : source.kind;
}

export function chain(names: readonly string[]): string {
  return names.join(' -> ');
}
