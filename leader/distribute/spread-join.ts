import { BUCKETS, type BucketRun } from '../../shared/task/routing.ts';
import { isFloat, VARCHAR } from '../../shared/types/sql-type.ts';
import { castTo } from '../functions/coerce.ts';
import { newItem } from '../optimize/build-plan.ts';
import { opposite, type Side as SideName } from '../optimize/equalities.ts';
import { mirrored } from '../optimize/join-kinds.ts';
import { columnRef, literal } from '../plan/build-expr.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Ids, Join, JoinKind } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { joinStep, type SavedInput } from './join-inputs.ts';
import type { Strategy } from './join-strategy.ts';
import type { HotBucket } from './observed.ts';
import { ANYWHERE } from './partitioning.ts';
import {
  type JoinNode,
  originOf,
  type PhysicalPlan,
  type Save,
  tracksMatches,
} from './physical-plan.ts';
import { project, read, routedSave, saveByKeys } from './side.ts';

/** A join both of whose sides are saved in the same buckets. */
interface Bucketed extends Pick<JoinNode, 'rows' | 'inputColumns'> {
  readonly join: Join;
  readonly saved: Readonly<Record<SideName, SavedInput>>;
  readonly strategy: Strategy;
  readonly columns: readonly Column[];
  readonly ids: Ids;
}

/** What is left of a kind of join without the rows that its built side gives alone. */
const PAIRS: Partial<Record<JoinKind, JoinKind>> = { right: 'inner', full: 'left' };

/** Cuts a join into joins of runs of buckets. Rows match only within a bucket, so those give the same rows. */
export function spreadJoin(whole: Bucketed, hot: readonly HotBucket[]): PhysicalPlan[] {
  const starts = [0, ...hot.map(({ bucket }) => bucket + 1)];
  const between = starts
    .map((first, at): BucketRun => [first, hot.at(at)?.bucket ?? BUCKETS])
    .filter(([first, end]) => first < end);
  return [
    ...hot.flatMap((each) => hotParts(whole, each)),
    ...between.map((buckets) => ordinaryPart(whole, buckets)),
  ];
}

function ordinaryPart(whole: Bucketed, buckets: BucketRun): JoinNode {
  const { join, saved, inputColumns, ids } = whole;
  const share = (buckets[1] - buckets[0]) / BUCKETS;
  const probe = read(
    view(saved.left, 'buckets', buckets, ids),
    ANYWHERE,
    false,
    saved.left.rows * share,
  );
  const placed = { rows: whole.rows * share, distribution: 'DS_DIST_BOTH', inputColumns } as const;
  const built = tableOf(saved.right, 'buckets', buckets, ids);
  return joinStep(join, placed, probe.plan, saved.left.keys.map(columnRef), built);
}

/** A hot bucket is joined as a broadcast is: its spread side probes, on any node, and each builds the other. */
function hotParts(whole: Bucketed, { bucket, spread, rows, isDealt }: HotBucket): PhysicalPlan[] {
  const { ids } = whole;
  const join = spread === 'right' ? mirrored(whole.join) : whole.join;
  const [probed, copied] = [whole.saved[spread], whole.saved[opposite(spread)]];
  const buckets: BucketRun = [bucket, bucket + 1];
  const lying = view(probed, 'local', buckets, ids);
  const dealt = isDealt && routedSave(read(lying, ANYWHERE, false, rows), { by: 'turn' }, ids);
  const broadcast = (type: JoinKind, estimate: number) => {
    const { plan, columns: inputColumns } = read(dealt || lying, ANYWHERE, false, rows);
    const placed = { rows: estimate, distribution: 'DS_BCAST_INNER', inputColumns } as const;
    const built = tableOf(copied, 'all', buckets, ids);
    return joinStep({ ...join, type }, placed, plan, probed.keys.map(columnRef), built);
  };
  const pairs = tracksMatches(join) ? PAIRS[join.type] : join.type;
  const parts: PhysicalPlan[] = pairs
    ? [broadcast(pairs, (whole.rows * rows) / Math.max(probed.rows, 1))]
    : [];
  if (!tracksMatches(join)) return parts;
  const matched = broadcast('rightSemi', copied.rows / BUCKETS);
  return [...parts, copiedAlone({ ...whole, join }, copied, buckets, matched)];
}

/**
 * The copied rows that the join keeps for having a match, or none. No node can tell that alone, so each
 * sends those that it has matched to the bucket's owner, which looks its own rows up among them.
 */
function copiedAlone(
  { join, strategy, columns, ids }: Bucketed,
  copied: SavedInput,
  buckets: BucketRun,
  matched: JoinNode,
): PhysicalPlan {
  const { rows } = matched;
  const tested = columnsUsed(join.conditions);
  // Rows that agree in all that the join reads of them match alike.
  const marks = [
    ...copied.keys.map(columnRef),
    ...copied.save.columns.filter(({ id }) => tested.has(id)).map(exactly),
  ];
  const items = marks.map((mark) => newItem('matched', mark, ids));
  const keys = items.map(({ column }) => column);
  const reported = {
    ...project({ plan: matched, columns: [], partitioning: ANYWHERE }, items),
    columns: keys,
  };
  const by = strategy.on.map((key) => keys[key].id);
  const save: Save = { ...saveByKeys(reported, by, strategy.distkey, ids), purpose: 'hash' };

  const own = read(view(copied, 'buckets', buckets, ids), ANYWHERE, false, rows);
  const test: Join = {
    ...join,
    type: join.type === 'rightSemi' ? 'semi' : 'anti',
    keys: marks.map((left, at) => ({ left, right: columnRef(keys[at]), nullsMatch: true })),
    conditions: [],
  };
  const placed = { rows, distribution: 'DS_DIST_BOTH', inputColumns: own.columns } as const;
  const plan = joinStep(test, placed, own.plan, marks, { save, keys });
  const nulls = columns
    .filter(({ id }) => !own.columns.some((column) => column.id === id))
    .map((column) => ({ column, expr: literal(null, column.type) }));
  return project({ ...own, plan }, nulls).plan;
}

/** A condition can tell some equal values apart: 0 and -0, or a month and 30 days. */
function exactly(column: Column): Expr {
  const { type } = column;
  return isFloat(type) || type.kind === 'interval'
    ? castTo(columnRef(column), VARCHAR)
    : columnRef(column);
}

function view({ save }: SavedInput, part: Save['part'], within: BucketRun, ids: Ids): Save {
  return { ...save, part, origin: originOf(save), within, table: ids.next() };
}

function tableOf(input: SavedInput, part: Save['part'], within: BucketRun, ids: Ids): SavedInput {
  return { ...input, save: { ...view(input, part, within, ids), purpose: 'hash' } };
}
