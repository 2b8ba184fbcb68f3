import { BIGINT, DOUBLE, INTEGER, TIMESTAMP, VARCHAR } from '../../../shared/types/sql-type.ts';
import { systemTable } from './system-table.ts';

const micros = (ms: number | undefined) => (ms === undefined ? undefined : ms * 1000);

/** As in Redshift, lengths of time are in microseconds. */
export const SYS_QUERY_HISTORY = systemTable(
  'sys_query_history',
  ({ workload, rights }) =>
    workload
      .records()
      .flatMap((record) =>
        rights.actsAs(record.user)
          ? { ...record, username: rights.roles.get(record.user)?.name }
          : [],
      ),
  [
    ['query_id', BIGINT, (it) => it.id],
    ['session_id', INTEGER, (it) => it.session],
    ['username', VARCHAR, (it) => it.username],
    ['status', VARCHAR, (it) => it.status],
    ['start_time', TIMESTAMP, (it) => micros(it.startMs)],
    ['end_time', TIMESTAMP, (it) => micros(it.endMs)],
    ['elapsed_time', BIGINT, (it) => micros((it.endMs ?? Date.now()) - it.startMs)],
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
  ],
);
