import { defined } from '../../shared/errors/assert.ts';
import { Estimator } from '../optimize/estimate.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Filter, Ids, Limit, Plan, Query, Scan, Shared } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type { Write } from '../plan/write.ts';
import type { DistributionContext } from './context.ts';
import { wantingOnly } from './first-rows.ts';
import {
  type Checkpoint,
  type Finished,
  type JoinChoice,
  NOTHING_OBSERVED,
  type Observed,
} from './observed.ts';
import { offLeaderIfLarge } from './off-leader.ts';
import { ANYWHERE, type Partitioning } from './partitioning.ts';
import type { DistributedQuery, PhysicalPlan, PublishedKey, Save } from './physical-plan.ts';
import { placeAggregate } from './place-aggregate.ts';
import { placeJoin } from './place-join.ts';
import { placeRecursive } from './place-recursive.ts';
import { placeUnion } from './place-union.ts';
import { placeUnnest } from './place-unnest.ts';
import { placeWindow } from './place-window.ts';
import { placeWrite } from './place-write.ts';
import { keepOnly, onLeader, project, read, type Side, save } from './side.ts';
import { TwinTables } from './twin-tables.ts';

type Needed = ReadonlySet<ColumnId>;

/** A distribution, with what it takes to make another of the work that is left later on. */
export interface Distribution extends DistributedQuery {
  readonly plan: Plan;
  readonly estimator: Estimator;
  readonly checkpoints: readonly Checkpoint[];
  readonly joins: readonly JoinChoice[];
}

/** Decides where each step runs, and puts exchanges between steps whose rows must move. */
export function distribute(
  work: Query | Write,
  nodeCount: number,
  ids: Ids,
  maySkip: boolean,
  known?: { readonly estimator: Estimator; readonly observed: Observed },
): Distribution {
  const { plan, output } = 'targets' in work ? work.query : work;
  const estimator = known?.estimator ?? new Estimator(plan);
  const observed = known?.observed ?? NOTHING_OBSERVED;
  const distributor = new Distributor(nodeCount, ids, estimator, observed, maySkip);
  const side = distributor.place(plan, new Set(output.map((column) => column.id)));
  const root = 'targets' in work ? placeWrite(work, side, ids) : onLeader(side).plan;
  const { publishedKeys, checkpoints, joins } = distributor;
  return { root, output, publishedKeys, plan, estimator, checkpoints, joins };
}

class Distributor implements DistributionContext {
  readonly publishedKeys: Map<number, PublishedKey>;
  readonly checkpoints: Checkpoint[] = [];
  readonly joins: JoinChoice[] = [];
  readonly twins: TwinTables;
  private readonly shares = new Map<number, Save>();

  constructor(
    readonly nodeCount: number,
    readonly ids: Ids,
    readonly estimator: Estimator,
    readonly observed: Observed,
    private readonly maySkip: boolean,
  ) {
    this.publishedKeys = new Map(observed.publishedKeys);
    this.twins = new TwinTables(nodeCount);
  }

  finishedAs(plan: PhysicalPlan): Finished | undefined {
    if (plan.kind !== 'read') return undefined;
    return [...this.observed.finished.values()].find(({ side }) => side.plan === plan);
  }

  place(plan: Plan, needed: Needed): Side {
    return keepOnly(this.placeNode(plan, needed), needed);
  }

  private placeNode(plan: Plan, needed: Needed): Side {
    switch (plan.kind) {
      case 'scan': {
        const columns = plan.columns.filter((column) => needed.has(column.id));
        const rows = this.estimator.rows(plan);
        return {
          plan: { ...plan, site: 'nodes', rows, columns, maySkip: this.maySkip, filters: [] },
          columns,
          partitioning: storedPartitioning(plan),
        };
      }
      case 'values': {
        const { columns, rows: data } = plan;
        return {
          plan: { kind: 'values', site: 'leader', rows: data.length, columns, data },
          columns,
          partitioning: ANYWHERE,
        };
      }
      case 'filter':
        return this.placeFilter(plan, needed);
      case 'project': {
        const items = plan.items.filter((item) => needed.has(item.column.id));
        return project(this.place(plan.input, columnsUsed(items.map((item) => item.expr))), items);
      }
      case 'join':
        return placeJoin(plan, needed, this);
      case 'aggregate':
        return placeAggregate(plan, this);
      case 'sort': {
        const sorted = new Set([...needed, ...plan.keys.map((key) => key.column)]);
        const input = offLeaderIfLarge(this.place(plan.input, sorted), this.ids, plan.top);
        return onLeader(wantingOnly(input, plan.top, plan.keys), plan.keys, plan.top);
      }
      case 'limit':
        return this.placeLimit(plan, needed);
      case 'union':
        return placeUnion(plan, needed, this);
      case 'window':
        return placeWindow(plan, needed, this);
      case 'unnest':
        return placeUnnest(plan, needed, this);
      case 'recursive':
        return placeRecursive(plan, this);
      case 'lastRows': {
        const rows = this.estimator.rows(plan);
        const { columns } = plan;
        return { plan: { ...plan, site: 'leader', rows }, columns, partitioning: ANYWHERE };
      }
      case 'share': {
        const all = new Set(outputOf(plan.definition).map((column) => column.id));
        const saved = save(this.place(plan.definition, all), 'local', [], this.ids);
        this.shares.set(plan.id, saved);
        this.checkpoints.push({ plan, save: saved, side: read(saved, ANYWHERE), holds: 'share' });
        return this.place(plan.body, needed);
      }
      case 'shared':
        return this.placeShared(plan);
    }
  }

  private placeFilter(filter: Filter, needed: Needed): Side {
    const side = this.place(filter.input, columnsUsed(filter.conjuncts, new Set(needed)));
    const { site } = side.plan;
    // Only nodes have key filters, and the join drops those rows anyway.
    const conjuncts = filter.conjuncts.filter(
      (each) => site === 'nodes' || each.kind !== 'keyFilter',
    );
    if (conjuncts.length === 0) return side;
    const { plan } = side;
    const input = plan.kind === 'scan' && plan.maySkip ? { ...plan, filters: conjuncts } : plan;
    const rows = this.estimator.rows(filter);
    return { ...side, plan: { kind: 'filter', site, rows, input, conjuncts } };
  }

  private placeLimit(plan: Limit, needed: Needed): Side {
    const { limit, offset } = plan;
    const enough = limit === undefined ? undefined : limit + offset;
    const side = onLeader(wantingOnly(this.place(plan.input, needed), enough, []), [], enough);
    const rows = this.estimator.rows(plan);
    const input = this.nodeCount === 1 && offset > 0 ? skipping(side.plan, offset) : side.plan;
    return {
      ...side,
      plan: {
        kind: 'limit',
        site: 'leader',
        rows,
        input,
        columns: side.columns,
        limit,
        offset,
      },
    };
  }

  private placeShared({ id, columns }: Shared): Side {
    const finished = this.observed.finished.get(id);
    if (finished && finished.holds !== 'share') return finished.side;
    const saved = finished?.save ?? defined(this.shares.get(id), 'definition of a shared plan');
    const ids = saved.columns.map((from) =>
      columns.filter((column) => column.from === from.id).map((column) => column.id),
    );
    const rows = finished?.rows ?? saved.input.rows;
    return {
      plan: { kind: 'read', site: 'nodes', rows, save: saved, ids, wholeBuckets: false },
      columns,
      partitioning: ANYWHERE,
    };
  }
}

/** A node that has all the sorted rows need not send those before an offset. */
function skipping(plan: PhysicalPlan, skip: number): PhysicalPlan {
  return plan.kind === 'gather' && plan.order.length > 0 ? { ...plan, skip } : plan;
}

function storedPartitioning({ source: { distribution }, columns }: Scan): Partitioning {
  if (distribution?.style !== 'key') return ANYWHERE;
  const keys = columns.filter(({ field }) => field === distribution.field);
  if (keys.length === 0) return ANYWHERE;
  const distkey = { type: keys[0].type, bucketCount: distribution.bucketCount };
  return { keys: [keys.map((column) => column.id)], distkey };
}
