import type { Write } from '../plan/write.ts';
import { runWrite } from '../schedule/execute-write.ts';
import type { ExecutionContext } from '../schedule/query-run.ts';
import { Reruns } from '../schedule/reruns.ts';
import type { WriteOutcome } from '../schedule/write-outcome.ts';
import type { StatementResult } from '../session/session.ts';
import type { ExplainMode } from '../sql/ast.ts';
import { analyzedLines, plannedLines, planResult } from './explain.ts';

/** With ANALYZE the files are written, and the outcome is the caller's to commit. */
export async function explainWrite(
  write: Write,
  mode: ExplainMode,
  context: ExecutionContext,
): Promise<{ readonly result: StatementResult; readonly outcome?: WriteOutcome }> {
  const runs = new Reruns(write, context);
  if (mode.kind !== 'analyze') {
    const lines = await runs.complete((run) => plannedLines(run, mode));
    return { result: planResult(async () => lines, runs) };
  }
  const outcome = await runs.complete(runWrite);
  const rows = Math.max(0, ...outcome.targets.map((target) => target.rows));
  // The lines are made when they are read, and so tell of the commit too.
  return { result: planResult(async () => analyzedLines(rows, mode, context), runs), outcome };
}
