import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { Changes } from '../../sort/changes.ts';
import type { Tape } from '../../sort/tape.ts';
import { inOrderOfValue, Notes } from './by-value.ts';
import { flagsOf, type PagedColumn, type PagedPartition, type Pass } from './partition.ts';

const BY_VALUE = [ascending(0)];

/** The column, but NULL where the partition has had the value of `distinctBy` before. */
export function* withoutRepeats(
  value: number,
  distinctBy: number,
  partition: PagedPartition,
): Pass<PagedColumn> {
  const column = partition.column(value);
  const validity =
    partition.firstOfEachValue.get(distinctBy) ?? (yield* flagFirsts(distinctBy, partition));
  partition.firstOfEachValue.set(distinctBy, validity);
  return (...part) => ({ ...column(...part), validity: flagsOf(validity, ...part) });
}

function* flagFirsts(value: number, partition: PagedPartition): Pass<Tape> {
  const flags = new Notes(partition);
  const changes = new Changes(BY_VALUE, partition.space.memory);
  yield* inOrderOfValue({ value, column: partition.column(value) }, BY_VALUE, partition, (part) => {
    const order = Int32Array.from(changes.among(part), (at) => part.order[at]);
    return flags.add({ ...part, order }, new Int32Array(order.length).fill(1));
  });
  return yield* flags.inPages(0, (page) => partition.writeFlags(new Int8Array(page)));
}
