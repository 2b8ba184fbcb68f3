// Which stored column a column of a plan is.

import { canBucket } from '../../shared/formats/iceberg/bucket.ts';
import { bucketFamily } from '../distribute/partitioning.ts';
import {
  originOf,
  type PhysicalPlan,
  type Save,
  type ScanNode,
} from '../distribute/physical-plan.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Projection } from '../plan/plan.ts';
import type { SourceColumn } from '../plan/table-source.ts';
import { isKept, rounded } from './bounds.ts';
import type { ColumnOrigin } from './document.ts';
import type { StepList } from './step-list.ts';

export interface Stored {
  readonly scan: ScanNode;
  readonly column: SourceColumn;
}

/** Undefined if the column is computed, or comes from several places. */
export function storedColumn(plan: PhysicalPlan, id: ColumnId | undefined): Stored | undefined {
  if (id === undefined) return undefined;
  switch (plan.kind) {
    case 'scan': {
      const field = plan.columns.find((column) => column.id === id)?.field;
      return field === undefined ? undefined : { scan: plan, column: plan.source.columns[field] };
    }
    case 'read': {
      const { input, columns } = originOf(plan.save);
      return storedColumn(input, columns.find((_, at) => plan.ids[at].includes(id))?.id);
    }
    case 'project':
      return storedColumn(plan.input, copiedTo(id, plan.items));
    case 'aggregate':
      return storedColumn(plan.input, copiedTo(id, plan.keys));
    case 'join': {
      const isBuilt = plan.build.columns.some((column) => column.id === id);
      return isBuilt ? savedColumn(plan.build, id) : storedColumn(plan.input, id);
    }
    default:
      return 'input' in plan ? storedColumn(plan.input, id) : undefined;
  }
}

/** A view has its origin's columns in order, though perhaps under other ids. */
export function savedColumn(save: Save, id: ColumnId): Stored | undefined {
  const { input, columns } = originOf(save);
  return storedColumn(input, columns[save.columns.findIndex((column) => column.id === id)]?.id);
}

function copiedTo(id: ColumnId, items: readonly Projection[]): ColumnId | undefined {
  const expr = items.find(({ column }) => column.id === id)?.expr;
  if (!expr) return id;
  return expr.kind === 'column' ? expr.id : undefined;
}

export function columnOrigin(stored: Stored | undefined, list: StepList): ColumnOrigin | undefined {
  const step = stored && list.idOf(stored.scan);
  if (!stored || step === undefined || !isKept(stored.column.name)) return undefined;
  const { name, type, statistics } = stored.column;
  const { min, max, distinctCount, commonValues, nullCount = 0 } = statistics;
  const span = typeof min === 'bigint' && typeof max === 'bigint' ? max - min + 1n : Infinity;
  const distinct = Math.min(distinctCount ?? Infinity, Number(span));
  const nullShare = nullCount / Math.max(stored.scan.source.rowCount, 1);
  return {
    step,
    column: name,
    bucketFamily: canBucket(type) ? bucketFamily(type) : undefined,
    distinctValues: distinct < Infinity ? distinct : undefined,
    commonestShare: rounded(Math.max(commonValues?.at(0)?.share ?? 0, nullShare)) || undefined,
  };
}
