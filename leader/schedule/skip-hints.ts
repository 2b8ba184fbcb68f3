import type { TopKey } from '../../shared/pruning/top-bound.ts';
import type { FilterHint, SkipHints } from '../../shared/task/skip-hints.ts';
import type { ScanNode } from '../distribute/physical-plan.ts';
import type { Segment, SegmentStep } from '../distribute/segments.ts';
import { isVolatile } from '../functions/properties.ts';
import type { ColumnId } from '../plan/expr.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { toPredicate } from '../sources/to-predicate.ts';

export function skipHintsOf(scan: ScanNode, segment: Segment): SkipHints {
  return scan.maySkip ? { filter: filterOf(scan, segment), top: topKeyOf(scan, segment) } : {};
}

function filterOf({ filters, columns, source, rows }: ScanNode, { steps }: Segment) {
  if (filters.length === 0) return undefined;
  const places = new Map(columns.map(({ id }, place) => [id, place]));
  const args = filters
    .filter(({ kind }) => kind !== 'keyFilter')
    .map((filter) => toPredicate(filter, places));
  const tested = [...columnsUsed(filters)].flatMap((id) => places.get(id) ?? []);
  return {
    predicate: { kind: 'and', args },
    columns: filters.some(isVolatile) ? undefined : tested,
    passRate: steps[0].rows / Math.max(rows, 1),
    tableRows: Math.max(source.rowCount, 1),
  } satisfies FilterHint;
}

function topKeyOf({ columns }: ScanNode, { steps, sink }: Segment): TopKey | undefined {
  if (sink?.kind !== 'gather' || sink.limit === undefined || sink.order.length === 0) {
    return undefined;
  }
  const [first] = sink.order;
  const id = steps.reduceRight<ColumnId | undefined>(columnBelow, first.column);
  const column = columns.findIndex((each) => each.id === id);
  return column < 0 ? undefined : { ...first, column, breaksTies: sink.order.length > 1 };
}

/** The input column that a step copies to `id`, if losing an input row loses only its own output. */
function columnBelow(id: ColumnId | undefined, step: SegmentStep): ColumnId | undefined {
  switch (step.kind) {
    case 'filter':
    case 'unnest':
      return id;
    case 'project': {
      const expr = step.items.find(({ column }) => column.id === id)?.expr;
      if (!expr) return id;
      return expr.kind === 'column' ? expr.id : undefined;
    }
    case 'join':
      // Rows of the table that lost their match would come out padded with NULLs.
      return step.type === 'right' || step.type === 'full' ? undefined : id;
    case 'aggregate':
      return undefined;
  }
}
