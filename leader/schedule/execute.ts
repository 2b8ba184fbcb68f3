import type { Batch } from '../../shared/vectors/vector.ts';
import type { Query } from '../plan/plan.ts';
import { remembered } from '../plan/remembered.ts';
import type { StatementResult } from '../session/session.ts';
import { leaderRows, runSaves } from './leader-rows.ts';
import type { ExecutionContext, QueryRun } from './query-run.ts';
import { Reruns } from './reruns.ts';

const columnsOf = remembered(({ output }: Query) =>
  output.map(({ name, type }) => ({ name, type })),
);

export function execute(query: Query, context: ExecutionContext): StatementResult {
  const runs = new Reruns(query, context);
  return {
    columns: columnsOf(query),
    batches: runs.stream(resultRows),
    statistics: () => runs.run.profile.statistics(),
  };
}

export function resultRows(run: QueryRun): AsyncGenerator<Batch> {
  const { state } = run;
  return runStreams(run, () => leaderRows(state.query.root, state.query.output, run));
}

/** The stream loop. Each stream is specialised, compiled and shipped once the one before has ended. */
export async function* runStreams<Item>(
  run: QueryRun,
  runLast: () => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  // A reader that stalls and then goes away never resumes this generator.
  run.signal.addEventListener('abort', run.release);
  try {
    run.clock.enter('optimize');
    for (const stream of run.state.streams()) {
      run.profile.beginStream();
      run.clock.enter('merge');
      if (stream.kind === 'result') yield* runLast();
      else await runSaves(stream, run);
      run.profile.endStream();
      run.clock.enter('optimize');
    }
  } finally {
    run.clock.enter('other');
    run.signal.removeEventListener('abort', run.release);
    run.release();
  }
}
