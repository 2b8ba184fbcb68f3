// Tells, in words, how one distribution of a query differs from the one before.

import type { Distribution } from '../distribute/distribute.ts';
import type { Finished, HotBucket, JoinChoice } from '../distribute/observed.ts';
import type { Join, Plan } from '../plan/plan.ts';
import { inputsOf } from '../plan/walk-plan.ts';

type FinishedById = ReadonlyMap<number, Finished>;

/** An input of the query. Its key is the same in every plan. */
interface Relation {
  readonly name: string;
  readonly key: string;
}

const MAX_NAMES = 4;

function relationsOf(plan: Plan, finished: FinishedById, pendingOnly = false): Relation[] {
  const named = (name: string, id?: number) => [{ name, key: `${name} ${id}` }];
  if (plan.kind === 'scan') return named(plan.source.name, plan.columns.at(0)?.id);
  if (plan.kind === 'values')
    return plan.rows.length > 0 ? named('values', plan.columns.at(0)?.id) : [];
  if (plan.kind === 'share' && !pendingOnly) return relationsOf(plan.body, finished);
  if (plan.kind !== 'shared')
    return inputsOf(plan).flatMap((it) => relationsOf(it, finished, pendingOnly));
  if (pendingOnly) return [];
  const saved = finished.get(plan.id);
  if (saved && saved.holds !== 'share') return relationsOf(saved.plan, finished);
  return named('a shared query', plan.columns.at(0)?.id);
}

function listed(relations: readonly Relation[]): string {
  const names = relations.map(({ name }) => name);
  if (names.length === 1) return names[0];
  const more = names.length > MAX_NAMES ? [`${names.length - MAX_NAMES} more`] : [];
  return `(${[...names.slice(0, MAX_NAMES), ...more].join(', ')})`;
}

/** What a plan reads. */
export function nameOfPlan(plan: Plan, finished: FinishedById): string {
  return listed(relationsOf(plan, finished));
}

/** `remaining` is what was left of `before`. With no lines, `after` would do the same work. */
export function describeChanges(
  before: Distribution,
  remaining: Plan,
  after: Distribution,
  finished: FinishedById,
): string[] {
  const keysIn = (plan: Plan, pendingOnly: boolean) =>
    new Set(relationsOf(plan, finished, pendingOnly).map(({ key }) => key));
  const stillToRead = keysIn(after.plan, true);
  const skipped = relationsOf(remaining, finished, true).filter(({ key }) => !stillToRead.has(key));
  const lines = skipped.length > 0 ? [`skipped ${listed(skipped)}`] : [];

  const kept = new Set(after.joins.flatMap(({ join }) => [...keysIn(join, false)]));
  const keyOf = (plan: Plan) => `${[...keysIn(plan, false)].filter((key) => kept.has(key)).sort()}`;
  const pairOf = ({ left, right }: Join) => [keyOf(left), keyOf(right)].sort().join(' with ');
  const earlier = new Map(before.joins.map((choice) => [pairOf(choice.join), choice]));
  for (const choice of after.joins) {
    const { left, right } = choice.join;
    const names = { left: nameOfPlan(left, finished), right: nameOfPlan(right, finished) };
    const old = earlier.get(pairOf(choice.join));
    const swapped = old !== undefined && keyOf(old.join.right) !== keyOf(right);
    const changes = [
      ...(old
        ? changesOf(old, choice, swapped, names.right)
        : [`reordered, ${choice.distribution}`]),
      ...hotChanges(old, choice, swapped, names),
    ];
    lines.push(...changes.map((change) => `join of ${names.left} and ${names.right}: ${change}`));
  }
  return lines;
}

function changesOf(old: JoinChoice, now: JoinChoice, swapped: boolean, built: string): string[] {
  const filters = ({ join }: JoinChoice) => join.keys.some((key) => key.filter !== undefined);
  const changes = swapped ? [`swapped sides, to build ${built}`] : [];
  if (old.distribution !== now.distribution) {
    changes.push(`${now.distribution} instead of ${old.distribution}`);
  } else if (now.isPartitioned && !old.isPartitioned) changes.push(`starts ${built} partitioned`);
  if (!swapped && filters(old) !== filters(now)) {
    changes.push(`${filters(now) ? 'added a' : 'dropped the'} key filter`);
  }
  return changes;
}

function hotChanges(
  old: JoinChoice | undefined,
  now: JoinChoice,
  swapped: boolean,
  names: Readonly<Record<HotBucket['spread'], string>>,
): string[] {
  const wasSpread = ({ bucket, spread, isDealt }: HotBucket) =>
    old?.hot.some(
      (it) => it.bucket === bucket && it.isDealt === isDealt && (it.spread !== spread) === swapped,
    );
  return now.hot
    .filter((hot) => !wasSpread(hot))
    .map(({ bucket, spread }) => `spread bucket ${bucket} of ${names[spread]} over the nodes`);
}
