import type { Estimator } from '../optimize/estimate.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Ids, Plan } from '../plan/plan.ts';
import type { Checkpoint, Finished, JoinChoice, Observed } from './observed.ts';
import type { PhysicalPlan, PublishedKey } from './physical-plan.ts';
import type { Side } from './side.ts';
import type { TwinTables } from './twin-tables.ts';

export interface DistributionContext {
  readonly nodeCount: number;
  readonly ids: Ids;
  readonly estimator: Estimator;
  readonly publishedKeys: Map<number, PublishedKey>;
  readonly observed: Observed;
  readonly checkpoints: Checkpoint[];
  readonly joins: JoinChoice[];
  readonly twins: TwinTables;
  /** The complete save that a plan reads as it lies, if that is all that the plan does. */
  finishedAs(plan: PhysicalPlan): Finished | undefined;
  /** Distributes an input, of which only some columns are needed. */
  place(plan: Plan, needed: ReadonlySet<ColumnId>): Side;
}
