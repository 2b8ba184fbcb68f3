export type AdviceKind =
  | 'broadcast'
  | 'redistribution'
  | 'skew'
  | 'spill'
  | 'nested_loop'
  | 'misestimate'
  | 'unsorted_filter'
  | 'unsorted_join'
  | 'few_row_groups'
  | 'tiny_files';

/** Something that slowed a query, and what to do about it. It is part of the JSON profile. */
export interface Advice {
  readonly kind: AdviceKind;
  /** The place of the plan among its statement's, from 0, and the id of a step of that plan. */
  readonly plan: number;
  readonly step: number;
  /** What was seen, with its figures. */
  readonly event: string;
  /** The remedy, in words. */
  readonly solution: string;
  /** SQL that carries it out, to be run in order. Empty if only the query's author can. */
  readonly statements: readonly string[];
}
