import { BUCKETS, type BucketRun } from '../../shared/task/routing.ts';
import { opposite, type Side as SideName } from '../optimize/equalities.ts';
import { mirrored } from '../optimize/join-kinds.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { Ids, Join } from '../plan/plan.ts';
import { joinStep, type SavedInput } from './join-inputs.ts';
import type { HotBucket } from './observed.ts';
import { ANYWHERE } from './partitioning.ts';
import { type JoinNode, originOf, type Save } from './physical-plan.ts';
import { read, routedSave } from './side.ts';

/**
 * Cuts a join, both of whose sides are saved in the same buckets, into joins of runs of buckets.
 * Rows match only within a bucket, so together those give the same rows. A hot bucket is joined as a
 * broadcast is: the rows of its spread side probe, on any node, and every node builds the other's.
 */
export function spreadJoin(
  join: Join,
  saved: Readonly<Record<SideName, SavedInput>>,
  hot: readonly HotBucket[],
  whole: Pick<JoinNode, 'rows' | 'inputColumns'>,
  ids: Ids,
): JoinNode[] {
  const view = ({ save }: SavedInput, part: Save['part'], buckets: BucketRun): Save => ({
    ...save,
    part,
    origin: originOf(save),
    within: buckets,
    table: ids.next(),
  });
  const partOf = (
    buckets: BucketRun,
    { spread, rows: hotRows, isDealt }: Partial<HotBucket> = {},
  ) => {
    const [probed, built] = [saved[spread ?? 'left'], saved[opposite(spread ?? 'left')]];
    const rows = hotRows ?? (probed.rows * (buckets[1] - buckets[0])) / BUCKETS;
    const lying = read(view(probed, spread ? 'local' : 'buckets', buckets), ANYWHERE, false, rows);
    const probe = isDealt ? read(routedSave(lying, { by: 'turn' }, ids), ANYWHERE) : lying;
    const save: Save = { ...view(built, spread ? 'all' : 'buckets', buckets), purpose: 'hash' };
    return joinStep(
      spread === 'right' ? mirrored(join) : join,
      {
        rows: (whole.rows * rows) / Math.max(probed.rows, 1),
        distribution: spread ? 'DS_BCAST_INNER' : 'DS_DIST_BOTH',
        inputColumns: spread ? probe.columns : whole.inputColumns,
      },
      probe.plan,
      probed.keys.map(columnRef),
      { save, keys: built.keys },
    );
  };

  const starts = [0, ...hot.map(({ bucket }) => bucket + 1)];
  const between = starts
    .map((first, at): BucketRun => [first, hot.at(at)?.bucket ?? BUCKETS])
    .filter(([first, end]) => first < end);
  return [
    ...hot.map((each) => partOf([each.bucket, each.bucket + 1], each)),
    ...between.map((buckets) => partOf(buckets)),
  ];
}
