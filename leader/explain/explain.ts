import { formatByteSize } from '../../shared/memory/byte-size.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Adaptation } from '../adapt/planner.ts';
import type { Column, ColumnId } from '../plan/expr.ts';
import type { Plan, Query } from '../plan/plan.ts';
import { inputsOf, outputOf } from '../plan/walk-plan.ts';
import { resultRows } from '../schedule/execute.ts';
import type { Profile, SegmentProfile } from '../schedule/profile.ts';
import type { ExecutionContext, QueryRun } from '../schedule/query-run.ts';
import { Reruns } from '../schedule/reruns.ts';
import type { StatementResult } from '../session/session.ts';
import type { ExplainMode } from '../sql/ast.ts';
import type { NameOf } from './describe-step.ts';
import { estimateLines } from './estimate-lines.ts';
import { planLines } from './plan-lines.ts';
import { segmentLines } from './segment-lines.ts';
import { chain, segmentNames, stepNames } from './step-names.ts';

const ORIGINS = { compiled: 'compiled', memory: 'reused', redis: 'reused from Redis' } as const;

export function explain(
  query: Query,
  mode: ExplainMode,
  context: ExecutionContext,
): StatementResult {
  const runs = new Reruns(query, context);
  const linesOf = (run: QueryRun) =>
    explainRun(run, mode, namesIn(query.plan), async () => {
      let rows = 0;
      for await (const batch of resultRows(run)) rows += batch.rows;
      return rows;
    });
  return planResult(runs, () => runs.complete(linesOf));
}

export function planResult(runs: Reruns, linesOf: () => Promise<string[]>): StatementResult {
  async function* batches(): AsyncGenerator<Batch> {
    const lines = await linesOf();
    yield { rows: lines.length, columns: [vectorOf(lines, 'text')] };
  }
  return {
    columns: [{ name: 'QUERY PLAN', type: VARCHAR }],
    batches: batches(),
    statistics: () => runs.run.profile.statistics(),
  };
}

/** `execute` gives the number of rows, and is called only for ANALYZE. */
export async function explainRun(
  run: QueryRun,
  mode: ExplainMode,
  nameOf: NameOf,
  execute: () => Promise<number>,
): Promise<string[]> {
  if (mode !== 'analyze') await run.state.fetchScans();
  switch (mode) {
    case 'plan':
      return planLines(run.state.query.root, nameOf);
    case 'estimate':
      return estimateLines(run.estimate(), run.sizes, run.context.pricing);
    case 'segments':
    case 'code':
      return segmentLines(run.state, mode === 'code');
    case 'analyze': {
      const start = performance.now();
      const rows = await execute();
      const { spilledBytes } = run.account;
      const total = `Execution: ${rows} ${rows === 1 ? 'row' : 'rows'} in ${ms(performance.now() - start)}`;
      return [
        ...planLines(run.state.query.root, nameOf, run.profile),
        '',
        ...run.state.planner.adaptations.flatMap(adaptationLines),
        ...timeLines(run.profile),
        ...(spilledBytes > 0 ? [`Spilled: ${formatByteSize(spilledBytes)}`] : []),
        total,
      ];
    }
  }
}

export function namesIn(root: Plan, others: readonly Column[] = []): NameOf {
  const names = new Map<ColumnId, string>(others.map(({ id, name }) => [id, name]));
  const collect = (plan: Plan) => {
    inputsOf(plan).forEach(collect);
    for (const { id, name } of outputOf(plan)) if (!names.has(id)) names.set(id, name);
  };
  collect(root);
  return (id) => names.get(id) ?? 'key';
}

function ms(milliseconds: number): string {
  return `${milliseconds.toFixed(1)} ms`;
}

function adaptationLines({ afterStream, reasons, changes }: Adaptation): string[] {
  return [
    `Adapted after stream ${afterStream}`,
    ...reasons.map((reason) => `  because ${reason}`),
    ...changes.map((change) => `  ${change}`),
    '',
  ];
}

function timeLines(profile: Profile): string[] {
  const { segmentsCompiled, segmentsReused, generateMs, compileMs } = profile.statistics();
  const streams = profile.streams.flatMap(({ segments, reruns, elapsedMs }, stream) => [
    `Stream ${stream}: ${ms(elapsedMs)}${reruns > 0 ? `, reruns after a failed guess: ${reruns}` : ''}`,
    ...segments.flatMap(segmentTimes),
  ]);
  const work =
    segmentsCompiled > 0 ? ` (generate ${ms(generateMs)}, esbuild ${ms(compileMs)})` : '';
  return [...streams, `Segments: ${segmentsCompiled} compiled${work}, ${segmentsReused} reused`];
}

function segmentTimes({ segment, origin, sliceMs }: SegmentProfile): string[] {
  const slowest = Math.max(0, ...sliceMs);
  if (!('source' in segment)) {
    return [
      `  ${chain(stepNames(segment))}`,
      `    ${ORIGINS[origin]}, ${ms(slowest)} on the leader`,
    ];
  }
  const sum = sliceMs.reduce((total, each) => total + each, 0);
  return [
    `  ${chain(segmentNames(segment))}`,
    `    ${ORIGINS[origin]}, ${ms(sum)} over all slices, ${ms(slowest)} on the busiest`,
  ];
}
