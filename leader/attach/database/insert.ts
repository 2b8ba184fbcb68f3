// One transaction needs one connection, so the rows of an INSERT all pass through the leader.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { withRemote } from '../../../shared/remote/open.ts';
import type { RemoteAddress, RemoteColumn, RemoteTable } from '../../../shared/remote/remote.ts';
import type { Batch } from '../../../shared/vectors/vector.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { analyzedLines, plannedLines, planResult } from '../../explain/explain.ts';
import { resultRows } from '../../schedule/execute.ts';
import type { QueryRun } from '../../schedule/query-run.ts';
import { Reruns } from '../../schedule/reruns.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { StatementContext } from '../../statements/context.ts';
import type { AttachedTable, InsertedRows } from '../attached-catalog.ts';
import { castRows } from '../cast-rows.ts';

interface Destination {
  readonly address: RemoteAddress;
  readonly table: RemoteTable;
  readonly columns: readonly RemoteColumn[];
}

/** The half of an attached table that takes rows. `definition` has a column for each of the table's. */
export function writable(
  address: RemoteAddress,
  table: RemoteTable,
  definition: TableDefinition,
): Pick<AttachedTable, 'asWritten' | 'insert'> {
  const columns = definition.columns.map((column, at) => ({
    ...column,
    type: table.columns[at].writtenAs,
  }));
  return {
    asWritten: { ...definition, columns },
    insert(rows, context) {
      const filled = rows.columns.map((column) => table.columns[columns.indexOf(column)]);
      return insert({ address, table, columns: filled }, rows, context);
    },
  };
}

async function insert(
  destination: Destination,
  rows: InsertedRows,
  context: StatementContext,
): Promise<StatementResult> {
  const { address, table, columns } = destination;
  for (const column of columns) refuseIfGenerated(column);
  const sink = `Insert into ${address.label}.${table.schema}.${table.name}`;
  const execution = { ...context.execution, sink };
  const runs = new Reruns(context.optimize(castRows(rows)), execution);
  const { mode } = rows;
  if (mode && mode.kind !== 'analyze') {
    const lines = await runs.complete((run) => plannedLines(run, mode));
    return planResult(async () => lines, runs);
  }
  // A run that fails takes its transaction with it, so the next one may start from nothing.
  const rowsAffected = await runs.complete((run) => send(run, destination));
  if (mode) return planResult(async () => analyzedLines(rowsAffected, mode, execution), runs);
  return { ...NO_RESULT, rowsAffected, statistics: () => runs.run.profile.statistics() };
}

function refuseIfGenerated({ name, isGenerated }: RemoteColumn): void {
  if (!isGenerated) return;
  const message = `cannot give a value to the generated column "${name}"`;
  throw new ShoalError('generatedAlways', message, { hint: 'Leave it out, or write DEFAULT.' });
}

async function send(run: QueryRun, { address, table, columns }: Destination): Promise<number> {
  run.clock.enter('other');
  const written = await withRemote(address, run.signal, (connection) =>
    connection.insert(table, columns, allRows(run)),
  );
  run.profile.sent = {
    ...run.profile.sent,
    RemoteInserts: written.statements,
    RemoteBytesSent: written.bytes,
    TupleConvertTime: written.convertMs,
    ResultSendTime: written.sendMs,
  };
  return written.rows;
}

async function* allRows(run: QueryRun): AsyncGenerator<Batch> {
  const sent = { NumSentRows: 0 };
  run.profile.sent = sent;
  for await (const batch of resultRows(run)) {
    sent.NumSentRows += batch.rows;
    yield batch;
  }
  // A stream that was stopped ends like any other, and what it gave must not be committed.
  run.checkCanceled();
  run.clock.enter('commit');
}
