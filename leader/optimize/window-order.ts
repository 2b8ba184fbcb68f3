import type { OrderKey, Window } from '../plan/plan.ts';

type Partitioned = Pick<Window, 'partitionBy'>;
type Ordered = Pick<Window, 'partitionBy' | 'orderBy'>;

/** Whether rows in the order of `below` are in that of `above` too. */
export function sortsFor(below: Ordered, above: Ordered): boolean {
  const samePartitions = refines(above, below) && refines(below, above);
  return samePartitions && above.orderBy.every((key, at) => sameKey(key, below.orderBy.at(at)));
}

/** Whether the buckets of `below` hold whole partitions of `above`, and let slices share the work. */
export function gathersFor(below: Partitioned, above: Partitioned): boolean {
  return refines(above, below) && (below.partitionBy.length > 0 || above.partitionBy.length === 0);
}

function refines(finer: Partitioned, coarser: Partitioned): boolean {
  return coarser.partitionBy.every((id) => finer.partitionBy.includes(id));
}

function sameKey(a: OrderKey, b: OrderKey | undefined): boolean {
  return a.column === b?.column && a.descending === b.descending && a.nullsFirst === b.nullsFirst;
}
