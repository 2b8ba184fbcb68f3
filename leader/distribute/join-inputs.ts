import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Join, Plan } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import type { Strategy } from './join-strategy.ts';
import { ANYWHERE, type Distkey, sameFunction } from './partitioning.ts';
import { type JoinNode, originOf, type PhysicalPlan, type Save } from './physical-plan.ts';
import { keepOnly, read, type Side, save, saveByKeys, withColumns } from './side.ts';

/** One side of a join, before any exchange. */
export interface JoinInput {
  readonly plan: Plan;
  readonly side: Side;
  readonly keys: readonly Expr[];
  /** The columns that are still needed once the keys have been computed. */
  readonly afterKeys: ReadonlySet<ColumnId>;
}

export interface SavedInput {
  readonly save: Save;
  readonly keys: readonly Column[];
  readonly rows: number;
}

/** Saves an input with its keys as columns, unless its rows are saved in a way that will do. */
export function saveInput(
  { plan, side, keys: exprs, afterKeys }: JoinInput,
  context: DistributionContext,
  saveOf: (keyed: Side, keys: readonly Column[]) => Save,
): SavedInput {
  const { side: wider, columns: keys } = withColumns(side, exprs, context.ids);
  const keyIds = keys.map((column) => column.id);
  const wanted = saveOf(keepOnly(wider, new Set([...afterKeys, ...keyIds])), keys);
  const { rows } = side.plan;
  const done = context.finishedAs(wanted.input)?.save;
  if (done && (!bucketingOf(wanted) || isBucketedBy(done, bucketingOf(wanted)))) {
    // Another join may have made a table of these rows, by other keys.
    const table = context.ids.next();
    const { part, purpose } = wanted;
    return { save: { ...done, part, purpose, origin: originOf(done), table }, keys, rows };
  }
  // A copy on every node is no input for another plan, and is cheap to make again.
  if (!wanted.everywhere) {
    const saved = read({ ...wanted, part: 'local', origin: originOf(wanted) }, wider.partitioning);
    context.checkpoints.push({ plan, save: wanted, side: saved, holds: 'rows', keys });
  }
  return { save: wanted, keys, rows };
}

/** Sends an input's rows to the nodes that own their keys. */
export function moveInput(
  input: JoinInput,
  { on, distkey }: Strategy,
  context: DistributionContext,
  purpose?: Save['purpose'],
): SavedInput {
  return saveInput(input, context, (keyed, keys) => {
    const by = on.map((key) => keys[key].id);
    return { ...saveByKeys(keyed, by, distkey, context.ids), purpose };
  });
}

export function inputOnNodes(input: JoinInput, context: DistributionContext): JoinInput {
  if (input.side.plan.site === 'nodes') return input;
  const saved = save(input.side, 'local', [], context.ids);
  const side = read(saved, ANYWHERE);
  context.checkpoints.push({ plan: input.plan, save: saved, side, holds: 'rows' });
  return { ...input, side };
}

/** The columns that pick a row's bucket, and the function if it is not the exchange's hash. */
interface Bucketing {
  readonly by: readonly (ColumnId | undefined)[];
  readonly distkey?: Distkey;
}

export function bucketingOf({ routing, partitionBy }: Save): Bucketing | undefined {
  if (routing?.by === 'distkey') return { by: [routing.column], distkey: routing.distkey };
  return partitionBy.length > 0 ? { by: partitionBy } : undefined;
}

export function isBucketedBy(saved: Save, wanted: Bucketing | undefined): boolean {
  const own = bucketingOf(saved);
  return !!own && !!wanted && `${own.by}` === `${wanted.by}` && sameFunction(own, wanted);
}

export function joinStep(
  { type, keys, conditions, mark }: Join,
  placed: Pick<JoinNode, 'rows' | 'distribution' | 'inputColumns'>,
  input: PhysicalPlan,
  probeKeys: readonly Expr[],
  built: Pick<SavedInput, 'save' | 'keys'>,
): JoinNode {
  return {
    kind: 'join',
    site: 'nodes',
    ...placed,
    type,
    input,
    build: built.save,
    keys: keys.map(({ nullsMatch }, at) => ({
      probe: probeKeys[at],
      build: built.keys[at].id,
      nullsMatch,
    })),
    conditions,
    mark,
  };
}
