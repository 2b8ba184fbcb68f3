import { isLogged, log } from '../../shared/log/log.ts';
import { PROFILING } from '../../shared/task/profiling.ts';
import type { Rights } from '../access/rights.ts';
import type { RoleId } from '../catalog/access-objects.ts';
import type { TransactionStatus } from '../catalog/session-transactions.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { History } from '../history/history.ts';
import { fromRecord, type KnownStatement } from '../history/known-statement.ts';
import { isQuery } from '../history/query-type.ts';
import { Admission } from './admission.ts';
import { RunningStatement, type StatementRecord, type Submission } from './running.ts';
import { Totals } from './totals.ts';

/** What others may learn of an open session. */
interface SessionActivity {
  readonly user: RoleId;
  readonly startMs: number;
  transactionStatus(): TransactionStatus;
  applicationName(): string;
  /** The last of its statements to end. */
  last?: Pick<StatementRecord, 'id' | 'sql' | 'startMs'>;
  /** For `pg_last_query_id()`. */
  lastQueryId?: number;
  lastCopyId?: number;
}

/** A leader's sessions and their statements: those that wait or run, and the last that ended. */
export class Workload {
  readonly sessions = new Map<number, SessionActivity>();
  readonly running = new Set<RunningStatement>();
  readonly totals = new Totals();
  private readonly admission: Admission;

  constructor(
    cluster: Cluster,
    queueLimit: number,
    readonly history: History,
  ) {
    this.admission = new Admission(cluster, queueLimit);
  }

  /** Gives its id. */
  addSession(activity: SessionActivity): number {
    const id = this.history.ids.next();
    this.sessions.set(id, activity);
    return id;
  }

  begin(submission: Omit<Submission, 'id'>): RunningStatement {
    const id = this.history.ids.next();
    const statement = new RunningStatement({ ...submission, id }, this.admission, () => {
      this.running.delete(statement);
      this.noteEnd(statement.record);
    });
    this.running.add(statement);
    log.debug('statement began', {
      queryId: id,
      sessionId: submission.session,
      sql: statement.record.sql,
    });
    return statement;
  }

  /** Those that have ended, and then those that run: a user's own, and all for an administrator. */
  async visibleTo(rights: Rights): Promise<KnownStatement[]> {
    const running = [...this.running].map(({ record }) => record);
    const ended = await this.history.all();
    const ids = new Set(ended.map(({ summary }) => summary.id));
    const all = [...ended, ...running.filter(({ id }) => !ids.has(id)).map(fromRecord)];
    return all.filter(({ summary }) => rights.actsAs(summary.user));
  }

  async find(id: number, rights: Rights): Promise<KnownStatement | undefined> {
    return (await this.visibleTo(rights)).find(({ summary }) => summary.id === id);
  }

  private noteEnd(record: StatementRecord): void {
    const { id, sql, startMs } = record;
    const session = this.sessions.get(record.session);
    if (session) {
      session.last = { id, sql, startMs };
      if (isQuery(record.type) && !record.readsSystem) session.lastQueryId = id;
      if (record.type === 'COPY') session.lastCopyId = id;
    }
    this.totals.add(record);
    if (PROFILING) this.history.add(record);
    if (isLogged('info')) logEnd(record);
  }
}

function logEnd(record: StatementRecord): void {
  const { type, status, actual, startMs, endMs = startMs, spilledBytes, error } = record;
  log.info('statement ended', {
    queryId: record.id,
    sessionId: record.session,
    type,
    status,
    elapsedMs: endMs - startMs,
    queuedMs: Math.round(record.queuedMs),
    rows: actual.rows,
    scannedBytes: actual.scanBytes,
    spilledBytes,
    error,
  });
}
