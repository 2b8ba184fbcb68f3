/** With more groups than this to come, a slice does better to leave them to the final phase. */
const MAX_GROUPS = 2_000_000;
/** So many show whether the table finds anything. */
const TRIAL_GROUPS = 32_768;
/** Runs are passed on while they are still in the processor's cache. */
const MAX_RUNS = 16_000;
/** The input may change its nature, so the table gets another trial after this many runs. */
const RUNS_BETWEEN_TRIALS = 2_000_000;

/**
 * Decides whether a partial aggregation's table is worth its cache misses. If not, the slice only
 * merges runs of equal keys, which is all that sorted or unique keys have to give.
 */
export class PreAggregation {
  usesTable = true;
  timesGivenUp = 0;
  /** Of the rows since the groups were last passed on, those that begin a run. */
  runs = 0;
  private runsWithoutTable = 0;

  /** Whether to pass on the groups now. */
  isDue(groups: number): boolean {
    if (!this.usesTable) return groups >= MAX_RUNS;
    return groups >= MAX_GROUPS || (groups >= TRIAL_GROUPS && !this.pays(groups));
  }

  passedOn(groups: number): void {
    if (!this.usesTable) {
      this.runsWithoutTable += groups;
      this.usesTable = this.runsWithoutTable >= RUNS_BETWEEN_TRIALS;
    } else if (groups >= TRIAL_GROUPS && !this.pays(groups)) {
      this.usesTable = false;
      this.runsWithoutTable = 0;
      this.timesGivenUp++;
    }
    this.runs = 0;
  }

  /** Among keys drawn evenly from n values, about a share `groups / 2n` have been seen before. */
  private pays(groups: number): boolean {
    return 1 - groups / this.runs >= groups / (2 * MAX_GROUPS);
  }
}
