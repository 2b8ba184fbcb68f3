import { columnRef, FALSE } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Join, JoinKind } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { joinOutput } from '../plan/walk-plan.ts';
import type { DistributionContext } from './context.ts';
import type { JoinDistribution, JoinNode, Save } from './physical-plan.ts';
import {
  keepOnly,
  onNodes,
  type Partitioning,
  redistribute,
  type Side,
  save,
  withColumns,
} from './side.ts';

/** Adding a row to a hash table costs about as much as sending this many bytes. */
const BUILD_ROW_BYTES = 24;
/** A larger build side is partitioned even where it stays, so that all slices can build it. */
const PARALLEL_BUILD_ROWS = 1_000_000;

/** A copy of these build sides on each node would have its rows output by each. */
const OUTPUTS_BUILD_ROWS: ReadonlySet<JoinKind> = new Set([
  'right',
  'full',
  'rightSemi',
  'rightAnti',
]);

interface Strategy {
  readonly distribution: JoinDistribution;
  /** The join's keys, by index, that both sides end up partitioned on. */
  readonly on: readonly number[];
}

export function placeJoin(
  join: Join,
  needed: ReadonlySet<ColumnId>,
  context: DistributionContext,
): Side {
  const { ids } = context;
  const afterKeys = columnsUsed(join.conditions, new Set(needed));
  const place = (plan: Join['left'], keys: readonly Expr[]) =>
    context.place(plan, columnsUsed(keys, new Set(afterKeys)));
  // A nested loop that must move both sides sends them to one node, by a constant key.
  const keys = join.keys.length > 0 ? join.keys : [{ left: FALSE, right: FALSE }];
  const leftKeys = keys.map((key) => key.left);
  const rightKeys = keys.map((key) => key.right);
  const left = place(join.left, leftKeys);
  const right = place(join.right, rightKeys);
  const strategy = chooseStrategy(join, left, right, context);
  const { distribution, on } = strategy;

  const keyed = (side: Side, exprs: readonly Expr[]) => {
    const { side: wider, columns } = withColumns(side, exprs, ids);
    const kept = new Set([...afterKeys, ...columns.map((column) => column.id)]);
    return { side: keepOnly(wider, kept), columns };
  };
  const built = keyed(right, join.keys.length > 0 || on.length > 0 ? rightKeys : []);
  const builtIds = built.columns.map((column) => column.id);
  const purpose = join.keys.length > 0 ? 'hash' : undefined;
  const build: Save = { ...saveBuildSide(built.side, builtIds, strategy, context), purpose };

  let probe = { side: onNodes(left, ids), keys: leftKeys };
  if (distribution === 'DS_DIST_OUTER' || distribution === 'DS_DIST_BOTH') {
    const { side, columns } = keyed(probe.side, leftKeys);
    const by = on.map((key) => columns[key].id);
    probe = { side: redistribute(side, by, ids), keys: columns.map(columnRef) };
  }

  for (const [index, { filter }] of join.keys.entries()) {
    if (filter !== undefined)
      context.publishedKeys.set(filter, { save: build, column: builtIds[index] });
  }
  const plan: JoinNode = {
    kind: 'join',
    site: 'nodes',
    rows: context.estimator.rows(join),
    type: join.type,
    distribution,
    input: probe.side.plan,
    inputColumns: keepOnly(left, needed).columns,
    build,
    keys: join.keys.map(({ nullsMatch }, key) => ({
      probe: probe.keys[key],
      build: builtIds[key],
      nullsMatch,
    })),
    conditions: join.conditions,
    mark: join.mark,
  };
  const buildPartitioning = on.map((key) => [builtIds[key]]);
  return {
    plan,
    columns: joinOutput(join, left.columns, right.columns),
    partitioning: outputPartitioning(join.type, probe.side.partitioning, buildPartitioning),
  };
}

function saveBuildSide(
  side: Side,
  keys: readonly ColumnId[],
  { distribution, on }: Strategy,
  { ids }: DistributionContext,
): Save {
  if (distribution === 'DS_DIST_INNER' || distribution === 'DS_DIST_BOTH') {
    const by = on.map((key) => keys[key]);
    return save(side, 'buckets', by, ids);
  }
  const partitionBy = side.plan.rows > PARALLEL_BUILD_ROWS ? keys : [];
  return save(side, distribution === 'DS_BCAST_INNER' ? 'all' : 'local', partitionBy, ids);
}

/** The keys, by index, that a side is partitioned on already. */
function keysPartitionedOn({ partitioning }: Side, keys: readonly Expr[]): number[] | undefined {
  const on = partitioning.map((equal) =>
    keys.findIndex((key) => key.kind === 'column' && equal.includes(key.id)),
  );
  return on.length > 0 && !on.includes(-1) ? on : undefined;
}

/** The cheapest way to bring matching rows together, in bytes sent and rows built. */
function chooseStrategy(
  join: Join,
  left: Side,
  right: Side,
  { nodeCount, estimator }: DistributionContext,
): Strategy {
  if (nodeCount === 1) return { distribution: 'DS_DIST_NONE', on: [] };
  const leftOn = keysPartitionedOn(
    left,
    join.keys.map((key) => key.left),
  );
  const rightOn = keysPartitionedOn(
    right,
    join.keys.map((key) => key.right),
  );
  if (leftOn && String(leftOn) === String(rightOn))
    return { distribution: 'DS_DIST_NONE', on: leftOn };

  const leftBytes = left.plan.rows * estimator.rowBytes(join.left);
  const rightBytes = right.plan.rows * estimator.rowBytes(join.right);
  const options: (Strategy & { cost: number })[] = [];
  if (!OUTPUTS_BUILD_ROWS.has(join.type)) {
    const copies = (rightBytes + right.plan.rows * BUILD_ROW_BYTES) * (nodeCount - 1);
    options.push({
      distribution: 'DS_BCAST_INNER',
      on: [],
      cost: join.keys.length > 0 ? copies : 0,
    });
  }
  if (leftOn) options.push({ distribution: 'DS_DIST_INNER', on: leftOn, cost: rightBytes });
  if (rightOn) options.push({ distribution: 'DS_DIST_OUTER', on: rightOn, cost: leftBytes });
  const allKeys = join.keys.length > 0 ? [...join.keys.keys()] : [0];
  options.push({ distribution: 'DS_DIST_BOTH', on: allKeys, cost: leftBytes + rightBytes });
  return options.reduce((best, option) => (option.cost < best.cost ? option : best));
}

/** A side that an outer join fills with NULLs no longer says where a row lies. */
function outputPartitioning(
  type: JoinKind,
  probe: Partitioning,
  build: Partitioning,
): Partitioning {
  switch (type) {
    case 'inner':
      return probe.map((equal, key) => [...equal, ...(build.at(key) ?? [])]);
    case 'left':
    case 'single':
    case 'semi':
    case 'anti':
    case 'mark':
      return probe;
    case 'right':
    case 'rightSemi':
    case 'rightAnti':
      return build;
    case 'full':
      return [];
  }
}
