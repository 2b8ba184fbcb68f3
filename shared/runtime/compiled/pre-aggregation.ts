import { BATCH_ROWS } from '../../vectors/vector.ts';

/** With more groups than this to come, a look-up's cache misses cost more than passing a row on. */
const CACHED_GROUPS = 500_000;
/** A long input may have a group for this many of its rows all the same, to spare memory and network. */
const ROWS_PER_GROUP = 16;
const MAX_GROUPS = 2_000_000;
/** The table is judged at this size, and again each time that it has doubled. */
const TRIAL_GROUPS = 32_768;
/** A small table that is emptied again and again is worth having if it finds this share of the rows. */
const MIN_FOUND_SHARE = 0.2;
/** Runs are passed on while they are still in the processor's cache. */
const MAX_RUNS = 16_000;
/** The input may change its nature, so the table gets another trial after this many runs. */
const RUNS_BETWEEN_TRIALS = 2_000_000;

/** A stretch of input in which the table about doubled. */
interface Stretch {
  /** These two are as at its end. */
  readonly groups: number;
  readonly runs: number;
  readonly meanGroups: number;
  /** Of its runs, those that founded a group. */
  readonly newShare: number;
}

const START: Stretch = { groups: 0, runs: 0, meanGroups: 0, newShare: 1 };
/** An estimate cannot tell sorted keys, which need no table, from scattered ones, which fill it. */
const HEDGED_GROUPS = 350_000;

/** About the most groups that a slice holds, if so many rows have so many keys between them. */
export function groupsHeld(rows: number, keys: number): number {
  const mayRepeat = keys <= MAX_GROUPS && keys <= rows / 2;
  return Math.min(rows, keys, mayRepeat ? HEDGED_GROUPS : TRIAL_GROUPS);
}

/**
 * Decides how large a partial aggregation's table gets. It grows if it will soon hold all the keys,
 * and stays small if it can only catch the frequent ones. If there are none, the slice only merges
 * runs of equal keys, which is all that sorted or unique keys have to give.
 */
export class PreAggregation {
  usesTable = true;
  timesGivenUp = 0;
  /** Of the rows since the groups were last passed on, those that begin a run. */
  runs = 0;
  private earlierRuns = 0;
  private runsWithoutTable = 0;
  private last = START;
  private nextSize = TRIAL_GROUPS / 2;

  /** Whether to pass on the groups now. It is asked after each batch. */
  isDue(groups: number): boolean {
    if (!this.usesTable) return groups >= MAX_RUNS;
    // Before the next batch would make the table grow.
    if (groups + BATCH_ROWS <= this.nextSize) return false;
    const { last, runs, nextSize } = this;
    const newShare = (groups - last.groups) / Math.max(runs - last.runs, 1);
    this.last = { groups, runs, meanGroups: (groups + last.groups) / 2, newShare };
    this.nextSize *= 2;
    if (nextSize < TRIAL_GROUPS) return false;
    const allowed = Math.max((this.earlierRuns + runs) / ROWS_PER_GROUP, CACHED_GROUPS);
    return expectedGroups(last, this.last) > Math.min(allowed, MAX_GROUPS);
  }

  passedOn(groups: number): void {
    if (!this.usesTable) {
      this.runsWithoutTable += groups;
      this.earlierRuns += groups;
      this.usesTable = this.runsWithoutTable >= RUNS_BETWEEN_TRIALS;
    } else {
      this.earlierRuns += this.runs;
      if (this.nextSize > TRIAL_GROUPS && 1 - groups / this.runs < MIN_FOUND_SHARE) this.giveUp();
    }
    this.runs = 0;
    this.last = START;
    this.nextSize = TRIAL_GROUPS / 2;
  }

  private giveUp(): void {
    this.usesTable = false;
    this.runsWithoutTable = 0;
    this.timesGivenUp++;
  }
}

/** Among keys drawn evenly, the share of new ones falls in a line, which ends at their number. */
function expectedGroups(before: Stretch, { meanGroups, newShare }: Stretch): number {
  const fall = before.newShare - newShare;
  return fall > 0 ? meanGroups + (newShare * (meanGroups - before.meanGroups)) / fall : Infinity;
}
