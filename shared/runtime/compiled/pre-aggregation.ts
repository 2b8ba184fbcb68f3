import { BATCH_ROWS } from '../../vectors/vector.ts';

/** With more groups than this to come, a look-up's cache misses cost more than passing a row on. */
const CACHED_GROUPS = 500_000;
/** A long input may have a group for this many of its rows all the same, to spare memory and network. */
const ROWS_PER_GROUP = 16;
const MAX_GROUPS = 2_000_000;
/** The table is judged at this size, and again each time that it has doubled. */
const TRIAL_GROUPS = 32_768;
/** A table that found less of its last rows has met no frequent keys. */
const MIN_FOUND_SHARE = 0.15;
/** Without the table, groups are passed on while they are still in the processor's cache. */
const MAX_RECENT_GROUPS = 28_000;
/** The input may change its nature, so the table gets another trial after this many groups. */
const GROUPS_BETWEEN_TRIALS = 2_000_000;
const LONG_RUN_ROWS = 5;
/** With fewer rows to a key, a second merge costs more than it saves of an exchange. */
const MIN_MERGED_REPEATS = 4;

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
/** An estimate cannot tell sorted keys, which take no room, from scattered ones, which take much. */
const HEDGED_GROUPS = 350_000;

/** About the most groups that a slice holds, if so many rows have so many keys between them. */
export function groupsHeld(rows: number, keys: number): number {
  const mayRepeat = keys <= MAX_GROUPS && keys <= rows / 2;
  return Math.min(rows, keys, mayRepeat ? HEDGED_GROUPS : TRIAL_GROUPS);
}

/** Whether slices would pass on rows that a merge of them would make several times fewer. */
export function repeatsBeyondCache(rows: number, keys: number): boolean {
  return keys > CACHED_GROUPS && rows >= MIN_MERGED_REPEATS * keys;
}

/**
 * Decides whether a partial aggregation's table is worth its cache misses: it is if it will soon
 * hold all the keys. If not, the slice remembers only its recent groups, which catches frequent
 * keys. If there are none, it only merges runs, which is all that sorted or unique keys have to give.
 */
export class PreAggregation {
  usesTable = true;
  usesRecent = false;
  /** In the last batch. */
  hasLongRuns = false;
  timesGivenUp = 0;
  /** Of the rows since the groups were last passed on, those that begin a run. */
  runs = 0;
  private earlierRuns = 0;
  private groupsWithoutTable = 0;
  private isHopeless = false;
  private last = START;
  private nextSize = TRIAL_GROUPS / 2;

  noteRuns(runs: number, rows: number): void {
    this.hasLongRuns = runs * LONG_RUN_ROWS <= rows;
  }

  /** Whether to pass on the groups now. It is asked after each batch. */
  isDue(groups: number): boolean {
    if (!this.usesTable) return groups >= MAX_RECENT_GROUPS;
    // Before the next batch would make the table grow.
    if (groups + BATCH_ROWS <= this.nextSize) return false;
    const { last, runs, nextSize } = this;
    const newShare = (groups - last.groups) / Math.max(runs - last.runs, 1);
    this.last = { groups, runs, meanGroups: (groups + last.groups) / 2, newShare };
    this.nextSize *= 2;
    if (nextSize < TRIAL_GROUPS) return false;
    const allowed = Math.max((this.earlierRuns + runs) / ROWS_PER_GROUP, CACHED_GROUPS);
    this.isHopeless = expectedGroups(last, this.last) > Math.min(allowed, MAX_GROUPS);
    return this.isHopeless;
  }

  passedOn(groups: number): void {
    this.earlierRuns += this.usesTable ? this.runs : groups;
    if (!this.usesTable) {
      this.groupsWithoutTable += groups;
      this.usesTable = this.groupsWithoutTable >= GROUPS_BETWEEN_TRIALS;
    } else if (this.isHopeless) {
      this.usesTable = false;
      this.usesRecent = 1 - this.last.newShare >= MIN_FOUND_SHARE;
      this.groupsWithoutTable = 0;
      this.timesGivenUp++;
    }
    this.isHopeless = false;
    this.runs = 0;
    this.last = START;
    this.nextSize = TRIAL_GROUPS / 2;
  }
}

/** Among keys drawn evenly, the share of new ones falls in a line, which ends at their number. */
function expectedGroups(before: Stretch, { meanGroups, newShare }: Stretch): number {
  const fall = before.newShare - newShare;
  return fall > 0 ? meanGroups + (newShare * (meanGroups - before.meanGroups)) / fall : Infinity;
}
