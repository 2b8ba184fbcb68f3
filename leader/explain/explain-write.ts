import type { Write } from '../plan/write.ts';
import { runWrite } from '../schedule/execute-write.ts';
import type { ExecutionContext } from '../schedule/query-run.ts';
import { Reruns } from '../schedule/reruns.ts';
import type { WriteOutcome } from '../schedule/write-outcome.ts';
import type { StatementResult } from '../session/session.ts';
import type { ExplainMode } from '../sql/ast.ts';
import { explainRun, namesIn, planResult } from './explain.ts';

/** With ANALYZE the files are written, and the outcome is the caller's to commit. */
export async function explainWrite(
  write: Write,
  mode: ExplainMode,
  context: ExecutionContext,
): Promise<{ readonly result: StatementResult; readonly outcome?: WriteOutcome }> {
  const runs = new Reruns(write, context);
  const numbered = write.numberings.map(({ column }) => column);
  let outcome: WriteOutcome | undefined;
  const lines = await runs.complete((run) =>
    explainRun(run, mode, namesIn(write.query.plan, numbered), async () => {
      outcome = await runWrite(run);
      return Math.max(0, ...outcome.targets.map((target) => target.rows));
    }),
  );
  return { result: planResult(runs, async () => lines), outcome };
}
