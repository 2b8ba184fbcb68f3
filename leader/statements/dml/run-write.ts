import { mergeSketches } from '../../../shared/statistics/table-sketch.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import { explainWrite } from '../../explain/explain-write.ts';
import type { Write } from '../../plan/write.ts';
import { executeWrite } from '../../schedule/execute-write.ts';
import type { WriteOutcome } from '../../schedule/write-outcome.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { ExplainMode } from '../../sql/ast.ts';
import type { TableChange } from '../../tables/table-change.ts';
import type { StatementContext } from '../context.ts';
import type { TableWrite } from './plan-write.ts';
import { contentFile } from './table-files.ts';

function optimized(context: StatementContext, write: Write): Write {
  return { ...write, query: context.optimize(write.query) };
}

/** Writes the files, which no table knows of yet. */
export function writeFiles(context: StatementContext, write: Write): Promise<WriteOutcome> {
  return executeWrite(optimized(context, write), context.execution);
}

export async function runWrite(
  context: StatementContext,
  planned: TableWrite,
): Promise<StatementResult> {
  const outcome = await writeFiles(context, planned.write);
  recordWrite(context.transaction, planned, outcome);
  const rowsAffected = outcome.targets
    .filter((_, at) => planned.counted[at])
    .reduce((sum, { rows }) => sum + rows, 0);
  return { ...NO_RESULT, rowsAffected, statistics: () => outcome.statistics };
}

/** As in PostgreSQL, EXPLAIN ANALYZE makes the change. */
export async function explainTableWrite(
  context: StatementContext,
  planned: TableWrite,
  mode: ExplainMode,
): Promise<StatementResult> {
  const write = optimized(context, planned.write);
  const { result, outcome } = await explainWrite(write, mode, context.execution);
  if (outcome) recordWrite(context.transaction, planned, outcome);
  return result;
}

/** A statement that touched no row leaves no snapshot, and conflicts with nobody. */
function recordWrite(transaction: Transaction, planned: TableWrite, outcome: WriteOutcome): void {
  const change = changeOf(transaction, planned, outcome);
  if (change.added.length > 0) transaction.change(planned.table, change);
}

export function changeOf(
  transaction: Transaction,
  { table, write }: TableWrite,
  outcome: WriteOutcome,
): TableChange {
  const results = write.targets.map((target, at) => ({ target, ...outcome.targets[at] }));
  const added = results.flatMap(({ target, files }) =>
    target.kind === 'insert' || target.kind === 'delete'
      ? files.map((file) => contentFile(file, target, table, transaction))
      : [],
  );
  const deletedFrom = results.flatMap(({ target, deletedFrom: indexes }) =>
    target.kind === 'delete' ? indexes.map((index) => target.files[index].path) : [],
  );
  const sketches = results.flatMap(({ sketch }) => sketch ?? []);
  return {
    kind: deletedFrom.length > 0 ? 'modify' : 'append',
    added,
    removed: [],
    deletedFrom,
    sketch: sketches.length > 0 ? sketches.reduce((a, b) => mergeSketches(a, b)) : undefined,
  };
}
