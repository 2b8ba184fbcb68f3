import type { Estimator } from '../optimize/estimate.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Ids, Plan } from '../plan/plan.ts';
import type { PublishedKey } from './physical-plan.ts';
import type { Side } from './side.ts';

export interface DistributionContext {
  readonly nodeCount: number;
  readonly ids: Ids;
  readonly estimator: Estimator;
  readonly publishedKeys: Map<number, PublishedKey>;
  /** Distributes an input, of which only some columns are needed. */
  place(plan: Plan, needed: ReadonlySet<ColumnId>): Side;
}
