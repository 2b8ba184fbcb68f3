import { defined } from '../../shared/errors/assert.ts';
import { columnRef, FALSE } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Ids, Join, JoinKind } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { joinOutput } from '../plan/walk-plan.ts';
import type { DistributionContext } from './context.ts';
import { chooseStrategy, type Strategy } from './join-strategy.ts';
import { ANYWHERE, type Partitioning } from './partitioning.ts';
import {
  type JoinNode,
  type PhysicalPlan,
  pipedInputs,
  type Save,
  savesOf,
} from './physical-plan.ts';
import { replicated } from './replicate.ts';
import { keepOnly, onNodes, read, type Side, save, saveByKeys, withColumns } from './side.ts';

/** A larger build side is partitioned even where it stays, so that all slices can build it. */
const PARALLEL_BUILD_ROWS = 1_000_000;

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
  const { distribution, on, distkey, everywhere } = strategy;

  const keyed = (side: Side, exprs: readonly Expr[]) => {
    const { side: wider, columns } = withColumns(side, exprs, ids);
    const kept = new Set([...afterKeys, ...columns.map((column) => column.id)]);
    return { side: keepOnly(wider, kept), columns };
  };
  const built = keyed(
    everywhere === 'right' ? onEveryNode(right) : right,
    join.keys.length > 0 || on.length > 0 ? rightKeys : [],
  );
  const builtIds = built.columns.map((column) => column.id);
  const purpose = join.keys.length > 0 ? 'hash' : undefined;
  const build: Save = { ...saveBuildSide(built.side, builtIds, strategy, ids), purpose };

  let probe = {
    side: everywhere === 'left' ? onEveryNode(left) : onNodes(left, ids),
    keys: leftKeys,
  };
  if (distribution === 'DS_DIST_OUTER' || distribution === 'DS_DIST_BOTH') {
    const { side, columns } = keyed(probe.side, leftKeys);
    const by = on.map((key) => columns[key].id);
    const moved = read(saveByKeys(side, by, distkey, ids), { keys: by.map((id) => [id]), distkey });
    probe = { side: moved, keys: columns.map(columnRef) };
  }

  for (const [index, { filter }] of join.keys.entries()) {
    if (filter === undefined) continue;
    const isLocal =
      build.everywhere || (build.part === 'local' && !movesAfter(filter, probe.side.plan));
    context.publishedKeys.set(filter, { save: build, column: builtIds[index], isLocal });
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
  const { partitioning: probed } = probe.side;
  const partitioning =
    everywhere === 'left'
      ? right.partitioning
      : outputPartitioning(join.type, probed, {
          ...probed,
          keys: on.map((key) => [builtIds[key]]),
        });
  return { plan, columns: joinOutput(join, left.columns, right.columns), partitioning };
}

function onEveryNode(side: Side): Side {
  return { ...side, plan: defined(replicated(side.plan), 'replicated plan') };
}

function saveBuildSide(side: Side, keys: readonly ColumnId[], strategy: Strategy, ids: Ids): Save {
  const { distribution, on, distkey, everywhere } = strategy;
  if (distribution === 'DS_DIST_INNER' || distribution === 'DS_DIST_BOTH') {
    const by = on.map((key) => keys[key]);
    return saveByKeys(side, by, distkey, ids);
  }
  const partitionBy = side.plan.rows > PARALLEL_BUILD_ROWS ? keys : [];
  const saved = save(side, distribution === 'DS_BCAST_INNER' ? 'all' : 'local', partitionBy, ids);
  return { ...saved, everywhere: everywhere === 'right' };
}

/** Whether any rows that pass the key filter may change node before they leave the plan. */
function movesAfter(filter: number, plan: PhysicalPlan, moves = false): boolean {
  const isHere =
    plan.kind === 'filter' &&
    plan.conjuncts.some((each) => each.kind === 'keyFilter' && each.filter === filter);
  if (isHere && moves) return true;
  const viaLeader = moves || plan.site === 'leader';
  return (
    pipedInputs(plan).some((input) => movesAfter(filter, input, viaLeader)) ||
    savesOf(plan).some(({ input, part }) => movesAfter(filter, input, moves || part !== 'local'))
  );
}

/** A side that an outer join fills with NULLs no longer says where a row lies. */
function outputPartitioning(
  type: JoinKind,
  probe: Partitioning,
  build: Partitioning,
): Partitioning {
  switch (type) {
    case 'inner': {
      const keys = probe.keys.map((equal, key) => [...equal, ...(build.keys.at(key) ?? [])]);
      return { ...probe, keys };
    }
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
      return ANYWHERE;
  }
}
