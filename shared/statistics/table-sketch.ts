/** What is known of some rows of a table, in a bounded size. Plain data, and only ever an estimate. */
export interface TableSketch {
  readonly rows: number;
}
