export interface BenchOptions {
  readonly scale: number;
  readonly queries?: readonly number[];
  readonly starts: number;
  readonly runs: number;
  /** Leaves out the engines that only stand beside the headline. */
  readonly headline?: boolean;
  /** Gives TPC-H's parameters other values. */
  readonly otherLiterals?: boolean;
  /** Loads the warehouse again, as after a change to what a load writes. */
  readonly reload?: boolean;
  /** The sizes of the clusters of the `nodes` suite. */
  readonly nodes: readonly number[];
  /** Where to write the headline's chart. */
  readonly chart?: string;
}
