// What runs and what has run, a row for each statement or session.

import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  INTEGER,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { DATABASE } from '../../catalog/objects.ts';
import type { TransactionStatus } from '../../catalog/session-transactions.ts';
import type { Summary } from '../../history/known-statement.ts';
import { DATABASE_OID } from '../../postgres/oids.ts';
import { micros, userId } from './profile-table.ts';
import { always, type SystemState, systemTable } from './system-table.ts';

async function summaries({ workload, rights }: SystemState): Promise<Summary[]> {
  return (await workload.visibleTo(rights)).map(({ summary }) => summary);
}

const userName = ({ user }: Pick<Summary, 'user'>, { rights }: SystemState) =>
  rights.roles.get(user)?.name;
const elapsed = ({ startMs, endMs = Date.now(), digest }: Summary) =>
  micros(digest?.totalMs ?? endMs - startMs);

const SYS_QUERY_HISTORY = systemTable('sys_query_history', summaries, [
  ['query_id', BIGINT, (it) => it.id],
  ['session_id', INTEGER, (it) => it.session],
  ['username', VARCHAR, userName],
  ['status', VARCHAR, (it) => it.status],
  ['start_time', TIMESTAMP, (it) => micros(it.startMs)],
  ['end_time', TIMESTAMP, (it) => micros(it.endMs)],
  ['elapsed_time', BIGINT, elapsed],
  ['queue_time', BIGINT, (it) => micros(it.queuedMs)],
  ['progress', DOUBLE, (it) => it.progress],
  ['estimated_rows', DOUBLE, (it) => it.estimate?.rows],
  ['returned_rows', BIGINT, (it) => it.actual.rows],
  ['estimated_scanned_bytes', DOUBLE, (it) => it.estimate?.scanBytes],
  ['scanned_bytes', BIGINT, (it) => it.actual.scanBytes],
  ['estimated_peak_memory', DOUBLE, (it) => it.estimate?.peakBytes],
  ['peak_memory', BIGINT, (it) => it.actual.peakBytes],
  ['estimated_slice_seconds', DOUBLE, (it) => it.estimate?.sliceSeconds],
  ['slice_seconds', DOUBLE, (it) => it.actual.sliceSeconds],
  ['spilled_bytes', BIGINT, (it) => it.spilledBytes],
  ['error_message', VARCHAR, (it) => it.error],
  ['query_text', VARCHAR, (it) => it.sql],
  ['user_id', INTEGER, (summary, state) => userId({ summary }, state)],
  ...always(VARCHAR, DATABASE, 'database_name'),
  ['query_type', VARCHAR, (it) => it.type ?? 'OTHER'],
  ['planning_time', BIGINT, (it) => micros(it.digest?.planningMs)],
  ['compile_time', BIGINT, (it) => micros(it.digest?.compileMs)],
  ['execution_time', BIGINT, (it) => micros(it.digest?.executionMs)],
  ['plan_key', VARCHAR, (it) => it.digest?.planKey],
  ['segments_compiled', INTEGER, (it) => it.digest?.segmentsCompiled],
  ['segments_reused', INTEGER, (it) => it.digest?.segmentsReused],
  ['alerts', INTEGER, (it) => it.digest?.alerts],
  ...always(BOOLEAN, false, 'result_cache_hit'),
  ...always(BIGINT, null, 'transaction_id'),
  ...always(VARCHAR, null, 'query_label'),
]);

const STV_RECENTS = systemTable('stv_recents', summaries, [
  ['userid', INTEGER, (summary, state) => userId({ summary }, state)],
  ['status', VARCHAR, (it) => (it.endMs === undefined ? 'Running' : 'Done')],
  ['starttime', TIMESTAMP, (it) => micros(it.startMs)],
  ['duration', BIGINT, elapsed],
  ['user_name', VARCHAR, userName],
  ...always(VARCHAR, DATABASE, 'db_name'),
  ['query', VARCHAR, (it) => it.sql],
  ['pid', INTEGER, (it) => (it.endMs === undefined ? it.session : -1)],
  ['query_id', BIGINT, (it) => it.id],
]);

const IDLE_STATES: Record<TransactionStatus, string> = {
  idle: 'idle',
  implicit: 'idle in transaction',
  open: 'idle in transaction',
  failed: 'idle in transaction (aborted)',
};

function sessions({ workload, rights }: SystemState) {
  const running = new Map([...workload.running].map(({ record }) => [record.session, record]));
  return [...workload.sessions]
    .filter(([, { user }]) => rights.actsAs(user))
    .map(([id, session]) => ({
      ...session,
      id,
      state: running.has(id) ? 'active' : IDLE_STATES[session.transactionStatus()],
      statement: running.get(id) ?? session.last,
    }));
}

const PG_STAT_ACTIVITY = systemTable('pg_stat_activity', sessions, [
  ...always(INTEGER, DATABASE_OID, 'datid'),
  ...always(VARCHAR, DATABASE, 'datname'),
  ['pid', INTEGER, (it) => it.id],
  ['usesysid', INTEGER, (it, { postgres }) => postgres.roleOid(it.user) || undefined],
  ['usename', VARCHAR, userName],
  ['application_name', VARCHAR, (it) => it.applicationName()],
  ['backend_start', TIMESTAMPTZ, (it) => micros(it.startMs)],
  ['query_start', TIMESTAMPTZ, (it) => micros(it.statement?.startMs)],
  ['state', VARCHAR, (it) => it.state],
  ['query_id', BIGINT, (it) => it.statement?.id],
  ['query', VARCHAR, (it) => it.statement?.sql ?? ''],
  ...always(VARCHAR, 'client backend', 'backend_type'),
]);

export const STATEMENT_TABLES = [SYS_QUERY_HISTORY, STV_RECENTS, PG_STAT_ACTIVITY];
