import type { Cluster } from '../cluster/compute-node.ts';
import { Admission } from './admission.ts';
import { RunningStatement, type StatementRecord, type Submission } from './running.ts';

const MAX_HISTORY = 1000;

/** The statements of all of a leader's sessions: those that wait or run, and the last that ended. */
export class Workload {
  readonly running = new Set<RunningStatement>();
  private readonly ended: StatementRecord[] = [];
  private readonly admission: Admission;

  constructor(cluster: Cluster, queueLimit: number) {
    this.admission = new Admission(cluster, queueLimit);
  }

  begin(submission: Submission): RunningStatement {
    const statement = new RunningStatement(submission, this.admission, () => {
      this.running.delete(statement);
      if (this.ended.push(statement.record) > MAX_HISTORY) this.ended.shift();
    });
    this.running.add(statement);
    return statement;
  }

  records(): StatementRecord[] {
    return [...this.ended, ...[...this.running].map(({ record }) => record)];
  }
}
