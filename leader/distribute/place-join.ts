import { defined } from '../../shared/errors/assert.ts';
import { columnRef, FALSE } from '../plan/build-expr.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Join, JoinKind } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { joinOutput } from '../plan/walk-plan.ts';
import type { DistributionContext } from './context.ts';
import { wantingOnly } from './first-rows.ts';
import { hotBuckets } from './hot-buckets.ts';
import {
  inputOnNodes,
  type JoinInput,
  joinStep,
  moveInput,
  type SavedInput,
  saveInput,
} from './join-inputs.ts';
import { chooseStrategy, outgrowsNode, type Strategy } from './join-strategy.ts';
import { ANYWHERE, type Partitioning } from './partitioning.ts';
import { type PhysicalPlan, pipedInputs, type Save, savesOf } from './physical-plan.ts';
import { replicated } from './replicate.ts';
import { keepOnly, read, type Side, save } from './side.ts';
import { spreadJoin } from './spread-join.ts';

export function placeJoin(
  join: Join,
  needed: ReadonlySet<ColumnId>,
  context: DistributionContext,
): Side {
  const afterKeys = columnsUsed(join.conditions, new Set(needed));
  // A nested loop that must move both sides sends them to one node, by a constant key.
  const keys = join.keys.length > 0 ? join.keys : [{ left: FALSE, right: FALSE }];
  const [left, right] = (['left', 'right'] as const).map((name): JoinInput => {
    const exprs = keys.map((key) => key[name]);
    const side = context.place(join[name], columnsUsed(exprs, new Set(afterKeys)));
    const rows = name === 'right' && asksForAnyRow(join) ? 1 : undefined;
    return { plan: join[name], side: wantingOnly(side, rows, []), keys: exprs, afterKeys };
  });
  const strategy = chooseStrategy(join, left.side, right.side, context);
  const { distribution, on, everywhere } = strategy;
  const columns = joinOutput(join, left.side.columns, right.side.columns);
  const common = {
    rows: context.estimator.rows(join),
    inputColumns: keepOnly(left.side, needed).columns,
  };

  const hot = hotBuckets(join, { left, right }, strategy, context);
  if (hot.length > 0) {
    const [probed, built] = [left, right].map((input) => moveInput(input, strategy, context));
    publishKeys(join, built, () => false, context);
    context.joins.push({ join, distribution: 'DS_DIST_BOTH', isPartitioned: true, hot });
    const saved = { left: probed, right: built };
    const inputs = spreadJoin({ ...common, join, saved, strategy, columns, ids: context.ids }, hot);
    const plan = { kind: 'union', site: 'nodes', rows: common.rows, inputs, columns } as const;
    return { plan, columns, partitioning: ANYWHERE };
  }

  const built = saveBuildSide(join, right, strategy, context);
  const probe = probeSide(left, strategy, context);
  const { everywhere: isReplicated, part, partitionBy } = built.save;
  const isLocal = (filter: number) =>
    isReplicated || (part === 'local' && !movesAfter(filter, probe.side.plan));
  publishKeys(join, built, isLocal, context);
  const isPartitioned = part === 'buckets' || partitionBy.length > 0;
  context.joins.push({ join, distribution, isPartitioned, hot });

  const plan = joinStep(join, { ...common, distribution }, probe.side.plan, probe.keys, built);
  const { partitioning: probed } = probe.side;
  const partitioning =
    everywhere === 'left'
      ? right.side.partitioning
      : outputPartitioning(join.type, probed, {
          ...probed,
          keys: on.map((key) => [built.keys[key].id]),
        });
  return { plan, columns, partitioning };
}

/** As an EXISTS does that reads nothing of the outer row. */
function asksForAnyRow({ type, keys, conditions }: Join): boolean {
  const isTest = type === 'semi' || type === 'anti' || type === 'mark';
  return isTest && keys.length + conditions.length === 0;
}

function onEveryNode(side: Side): Side {
  return { ...side, plan: defined(replicated(side.plan), 'replicated plan') };
}

function saveBuildSide(
  join: Join,
  input: JoinInput,
  strategy: Strategy,
  context: DistributionContext,
): SavedInput {
  const { distribution, everywhere } = strategy;
  const purpose = join.keys.length > 0 ? 'hash' : undefined;
  if (distribution === 'DS_DIST_INNER' || distribution === 'DS_DIST_BOTH') {
    return moveInput(input, strategy, context, purpose);
  }
  const side = everywhere === 'right' ? onEveryNode(input.side) : input.side;
  const part = distribution === 'DS_BCAST_INNER' ? 'all' : 'local';
  const isLarge = outgrowsNode(join, side, context);
  return saveInput({ ...input, side, keys: purpose ? input.keys : [] }, context, (keyed, keys) => {
    const saved = save(keyed, part, isLarge ? keys.map(({ id }) => id) : [], context.ids);
    const own: Save = { ...saved, purpose, everywhere: everywhere === 'right' };
    // Its scan may stop at the first row, so its table can serve no other join.
    return asksForAnyRow(join) ? own : context.twins.share(join, keys, own);
  });
}

function probeSide(
  input: JoinInput,
  strategy: Strategy,
  context: DistributionContext,
): Pick<JoinInput, 'side' | 'keys'> {
  const { distribution, on, distkey, everywhere } = strategy;
  if (everywhere === 'left') return { ...input, side: onEveryNode(input.side) };
  if (distribution !== 'DS_DIST_OUTER' && distribution !== 'DS_DIST_BOTH') {
    return inputOnNodes(input, context);
  }
  const moved = moveInput(input, strategy, context);
  const partitioning = { keys: on.map((key) => [moved.keys[key].id]), distkey };
  return {
    side: read(moved.save, partitioning, false, moved.rows),
    keys: moved.keys.map(columnRef),
  };
}

function publishKeys(
  join: Join,
  built: SavedInput,
  isLocal: (filter: number) => boolean,
  { publishedKeys }: DistributionContext,
): void {
  for (const [at, { filter }] of join.keys.entries()) {
    if (filter === undefined) continue;
    publishedKeys.set(filter, {
      save: built.save,
      column: built.keys[at].id,
      isLocal: isLocal(filter),
    });
  }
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
