import { defined } from '../../shared/errors/assert.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { classOf, isWide } from '../../shared/types/value-class.ts';
import { fitsDouble } from '../../shared/vectors/convert.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Save } from '../distribute/physical-plan.ts';
import type { Query } from '../plan/plan.ts';
import type { StatementResult } from '../session/session.ts';
import { type Facts, factsOfClass } from '../specialize/facts.ts';
import { Attempt, Rerun } from './attempt.ts';
import { leaderRows } from './leader-rows.ts';
import { conform } from './leader-segment.ts';
import { type ExecutionContext, QueryRun } from './query-run.ts';
import type { Leaf } from './query-state.ts';

export type { ExecutionContext };

export function execute(query: Query, context: ExecutionContext): StatementResult {
  const run = new QueryRun(query, context);
  return {
    columns: query.output.map(({ name, type }) => ({ name, type })),
    batches: runStreams(run),
    statistics: () => run.profile.statistics(),
  };
}

/** The stream loop. Each stream is specialised, compiled and shipped once the one before has ended. */
export async function* runStreams(run: QueryRun): AsyncGenerator<Batch> {
  const { query } = run.state;
  // A reader that stalls and then goes away never resumes this generator.
  run.signal.addEventListener('abort', run.release);
  try {
    for (const stream of run.state.streams()) {
      run.profile.beginStream();
      if (stream.kind === 'saves') await fillSaves(stream.saves, run);
      else if (stream.kind === 'upload') await upload(stream.save, run);
      else yield* leaderRows(query.root, query.output, run);
      run.profile.endStream();
    }
  } finally {
    run.signal.removeEventListener('abort', run.release);
    run.release();
  }
}

async function fillSaves(saves: readonly Save[], run: QueryRun): Promise<void> {
  for (;;) {
    const attempt = await Attempt.start(run, saves);
    try {
      const reports = await attempt.finish();
      for (const save of saves) {
        const facts = defined(attempt.prepared.sinkFacts.get(save), 'facts of a save');
        const observed = combine(reports.filter((report) => report.buffer === save.buffer));
        run.state.complete(save, { facts, observed });
      }
      return;
    } catch (error) {
      if (!(error instanceof Rerun)) throw error;
    }
  }
}

function combine(reports: readonly BufferReport[]): Leaf['observed'] {
  const ranges: BufferReport['ranges'][number][] = [];
  for (const [at, range] of reports.flatMap((report) => [...report.ranges.entries()])) {
    const known = ranges[at] ?? range;
    ranges[at] =
      known && range
        ? { min: Math.min(known.min, range.min), max: Math.max(known.max, range.max) }
        : known;
  }
  const sum = (field: 'rows' | 'bytes') =>
    reports.reduce((total, report) => total + report[field], 0);
  return { rows: sum('rows'), bytes: sum('bytes'), ranges };
}

/** The leader's wide results go out in doubles where they fit, so that the nodes need no BigInt. */
export function factsOfUpload(type: SqlType, fitsDoubles: boolean): Facts {
  const widest = classOf(type);
  return factsOfClass(type, isWide(widest) && fitsDoubles ? 'int53' : widest);
}

async function upload(save: Save, run: QueryRun): Promise<void> {
  const batches: Batch[] = [];
  for await (const batch of leaderRows(save.input, save.columns, run)) batches.push(batch);
  const facts = save.columns.map(({ type }, at) =>
    factsOfUpload(
      type,
      batches.every(({ columns, rows }) => fitsDouble(columns[at], rows)),
    ),
  );
  const encoded = batches.map((batch) => encodeBatch(conform(batch, facts)));
  run.upload(save.buffer, encoded);
  // Peers must not ask for the rows before they are there; a lone node takes them with its task.
  if (run.nodes.length > 1) await fillSaves([], run);
  const rows = batches.reduce((total, batch) => total + batch.rows, 0);
  const bytes = encoded.reduce((total, batch) => total + batch.length, 0);
  run.state.complete(save, { facts, observed: { rows, bytes, ranges: [] } });
}
