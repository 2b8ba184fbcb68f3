import { defined } from '../../shared/errors/assert.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Query } from '../plan/plan.ts';
import { wholeOutline } from '../profile/outline.ts';
import { executionLine, profileLines } from '../profile/profile-lines.ts';
import { stepLines } from '../profile/step-lines.ts';
import { stepProfiles } from '../profile/steps.ts';
import { resultRows } from '../schedule/execute.ts';
import type { ExecutionContext, QueryRun } from '../schedule/query-run.ts';
import { Reruns } from '../schedule/reruns.ts';
import type { StatementResult } from '../session/session.ts';
import { NO_RESULT } from '../session/text-result.ts';
import type { ExplainMode } from '../sql/ast.ts';
import { estimateLines } from './estimate-lines.ts';
import { segmentLines } from './segment-lines.ts';

export function explain(
  query: Query,
  mode: ExplainMode,
  context: ExecutionContext,
): StatementResult {
  const runs = new Reruns(query, context);
  const linesOf = async () =>
    mode.kind === 'analyze'
      ? analyzedLines(await runs.complete(countRows), mode, context)
      : runs.complete((run) => plannedLines(run, mode));
  return planResult(linesOf, runs);
}

async function countRows(run: QueryRun): Promise<number> {
  let rows = 0;
  for await (const batch of resultRows(run)) rows += batch.rows;
  return rows;
}

/** For a statement that needs no plan. With ANALYZE it has run, and changed so many rows. */
export function explainNoPlan(
  title: string,
  mode: ExplainMode,
  context: ExecutionContext,
  rows = 0,
): StatementResult {
  return planResult(async () => {
    const profile = profileOf(context, mode, rows);
    if (mode.format === 'json') return [JSON.stringify(profile)];
    return mode.kind === 'analyze' ? [title, '', executionLine(profile)] : [title];
  });
}

export function planResult(linesOf: () => Promise<string[]>, runs?: Reruns): StatementResult {
  async function* batches(): AsyncGenerator<Batch> {
    const lines = await linesOf();
    yield { rows: lines.length, columns: [vectorOf(lines, 'text')] };
  }
  return {
    columns: [{ name: 'QUERY PLAN', type: VARCHAR }],
    batches: batches(),
    statistics: () => runs?.run.profile.statistics() ?? NO_RESULT.statistics(),
  };
}

/** Once the statement has run, and given or written so many rows. */
export function analyzedLines(
  rows: number,
  mode: ExplainMode,
  context: ExecutionContext,
): string[] {
  const profile = profileOf(context, mode, rows);
  return mode.format === 'json' ? [JSON.stringify(profile)] : profileLines(profile, mode.isVerbose);
}

export async function plannedLines(run: QueryRun, mode: ExplainMode): Promise<string[]> {
  await run.clock.during('metadata', () => run.state.fetchScans());
  if (mode.kind === 'estimate')
    return estimateLines(run.estimate(), run.sizes, run.context.pricing);
  if (mode.kind !== 'plan') return segmentLines(run.state, mode.kind === 'code');
  if (mode.format === 'json') return [JSON.stringify(profileOf(run.context, mode, 0))];
  return stepLines(stepProfiles(wholeOutline(run), run, true), mode.isVerbose);
}

function profileOf({ statement }: ExecutionContext, { kind }: ExplainMode, rows: number) {
  const { recorder, record } = defined(statement, 'statement that is explained');
  return recorder.snapshot(record, { status: kind === 'analyze' ? 'success' : 'planned', rows });
}
