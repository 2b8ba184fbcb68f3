import { defined } from '../../../shared/errors/assert.ts';
import type { BitFold } from '../../../shared/task/window-spec.ts';
import type { Datum } from '../../../shared/types/datum.ts';

/** The aggregates that plans hold. All that users call are said in terms of these. */
export type AggregateName =
  | 'count'
  | 'sum_of_counts'
  | 'sum'
  | 'min'
  | 'max'
  | 'first'
  | 'last'
  | BitFold
  | 'collect'
  | 'concat_lists';

export interface AggregateProperties {
  readonly name: AggregateName;
  readonly onEmpty: Datum;
  readonly ignoresDuplicates: boolean;
  /** The aggregate that combines partial results. */
  readonly merge: AggregateName;
}

const PROPERTIES: readonly AggregateProperties[] = [
  { name: 'count', onEmpty: 0n, ignoresDuplicates: false, merge: 'sum_of_counts' },
  { name: 'sum_of_counts', onEmpty: 0n, ignoresDuplicates: false, merge: 'sum_of_counts' },
  { name: 'sum', onEmpty: null, ignoresDuplicates: false, merge: 'sum' },
  { name: 'min', onEmpty: null, ignoresDuplicates: true, merge: 'min' },
  { name: 'max', onEmpty: null, ignoresDuplicates: true, merge: 'max' },
  // The first value that is not NULL. The calls of one aggregation meet the rows in one order.
  { name: 'first', onEmpty: null, ignoresDuplicates: true, merge: 'first' },
  { name: 'last', onEmpty: null, ignoresDuplicates: false, merge: 'last' },
  { name: 'bit_and', onEmpty: null, ignoresDuplicates: true, merge: 'bit_and' },
  { name: 'bit_or', onEmpty: null, ignoresDuplicates: true, merge: 'bit_or' },
  { name: 'bit_xor', onEmpty: null, ignoresDuplicates: false, merge: 'bit_xor' },
  // The list of the values that are not NULL.
  { name: 'collect', onEmpty: null, ignoresDuplicates: false, merge: 'concat_lists' },
  { name: 'concat_lists', onEmpty: null, ignoresDuplicates: false, merge: 'concat_lists' },
];

export function aggregateProperties(name: string): AggregateProperties {
  const properties = PROPERTIES.find((each) => each.name === name);
  return defined(properties, `aggregate ${name}`);
}
