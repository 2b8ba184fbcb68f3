import { log } from '../../shared/log/log.ts';
import { PROFILING } from '../../shared/task/profiling.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import type { StatementRecord } from '../workload/running.ts';
import { MAX_PLANS } from './bounds.ts';
import { buildProfile, type Outcome } from './build-profile.ts';
import type { QueryProfile } from './document.ts';
import { PhaseClock } from './phase-clock.ts';

/** Holds on to what a statement does, and makes a profile of it only when one is asked for. */
export class Recorder {
  readonly clock = new PhaseClock();
  private runs: QueryRun[] = [];
  private omittedRuns = 0;
  private isFinal = !PROFILING;
  private final: QueryProfile | undefined;

  /** Of too many, the first and the latest are kept. */
  add(run: QueryRun): void {
    if (this.isFinal) return;
    if (this.runs.length === MAX_PLANS) {
      this.runs.pop();
      this.omittedRuns++;
    }
    this.runs.push(run);
  }

  /** For EXPLAIN, which tells of its subject while it is itself still running. */
  snapshot(record: StatementRecord, outcome?: Outcome): QueryProfile {
    const { clock, runs, omittedRuns } = this;
    return buildProfile({ record, clock, runs, omittedRuns, outcome });
  }

  /** The reports that are still to come: a statement that is cancelled ends before its streams. */
  expected(): Promise<unknown>[] {
    return this.runs.flatMap(({ profile }) => [...profile.expected]);
  }

  /** It never throws. Once there is no more to learn, it lets go of the plans. */
  profile(record: StatementRecord): QueryProfile | undefined {
    if (this.isFinal) return this.final;
    let profile: QueryProfile | undefined;
    try {
      profile = this.snapshot(record);
    } catch (error) {
      log.warn(`a profile could not be made: ${error}`, { queryId: record.id });
    }
    if (record.endMs !== undefined && this.expected().length === 0) {
      [this.isFinal, this.final, this.runs] = [true, profile, []];
    }
    return profile;
  }
}
