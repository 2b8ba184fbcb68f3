import { defined } from '../../shared/errors/assert.ts';
import { Estimator } from '../optimize/estimate.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Filter, Ids, Limit, Plan, Query, Scan, Shared } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type { Write } from '../plan/write.ts';
import type { DistributionContext } from './context.ts';
import { offLeaderIfLarge } from './off-leader.ts';
import { ANYWHERE, type Partitioning } from './partitioning.ts';
import type { DistributedQuery, PublishedKey, Save } from './physical-plan.ts';
import { placeAggregate } from './place-aggregate.ts';
import { placeJoin } from './place-join.ts';
import { placeRecursive } from './place-recursive.ts';
import { placeUnion } from './place-union.ts';
import { placeUnnest } from './place-unnest.ts';
import { placeWindow } from './place-window.ts';
import { placeWrite } from './place-write.ts';
import { keepOnly, onLeader, project, type Side, save } from './side.ts';

type Needed = ReadonlySet<ColumnId>;

/** Decides where each step runs, and puts exchanges between steps whose rows must move. */
export function distribute(
  work: Query | Write,
  nodeCount: number,
  ids: Ids,
  maySkip: boolean,
): DistributedQuery {
  const query = 'targets' in work ? work.query : work;
  const distributor = new Distributor(nodeCount, ids, new Estimator(query.plan), maySkip);
  const side = distributor.place(query.plan, new Set(query.output.map((column) => column.id)));
  return {
    root: 'targets' in work ? placeWrite(work, side, ids) : onLeader(side).plan,
    output: query.output,
    publishedKeys: distributor.publishedKeys,
  };
}

class Distributor implements DistributionContext {
  readonly nodeCount: number;
  readonly ids: Ids;
  readonly estimator: Estimator;
  readonly publishedKeys = new Map<number, PublishedKey>();
  private readonly maySkip: boolean;
  private readonly shares = new Map<number, Save>();

  constructor(nodeCount: number, ids: Ids, estimator: Estimator, maySkip: boolean) {
    this.maySkip = maySkip;
    this.nodeCount = nodeCount;
    this.ids = ids;
    this.estimator = estimator;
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
        return onLeader(input, plan.keys, plan.top);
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
        this.shares.set(plan.id, save(this.place(plan.definition, all), 'local', [], this.ids));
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
    const side = onLeader(this.place(plan.input, needed), [], enough);
    const rows = this.estimator.rows(plan);
    return {
      ...side,
      plan: {
        kind: 'limit',
        site: 'leader',
        rows,
        input: side.plan,
        columns: side.columns,
        limit,
        offset,
      },
    };
  }

  private placeShared({ id, columns }: Shared): Side {
    const saved = defined(this.shares.get(id), 'definition of a shared plan');
    const ids = saved.columns.map((from) =>
      columns.filter((column) => column.from === from.id).map((column) => column.id),
    );
    const rows = saved.input.rows;
    return {
      plan: { kind: 'read', site: 'nodes', rows, save: saved, ids, wholeBuckets: false },
      columns,
      partitioning: ANYWHERE,
    };
  }
}

function storedPartitioning({ source: { distribution }, columns }: Scan): Partitioning {
  if (distribution?.style !== 'key') return ANYWHERE;
  const keys = columns.filter(({ field }) => field === distribution.field);
  if (keys.length === 0) return ANYWHERE;
  const distkey = { type: keys[0].type, bucketCount: distribution.bucketCount };
  return { keys: [keys.map((column) => column.id)], distkey };
}
