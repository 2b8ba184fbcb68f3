import type { Shape } from '../../shared/types/value-class.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';
import { ExternalSorter } from './external-sorter.ts';
import type { Run, Sorting } from './runs.ts';

/** Its runs stay in the pool or on disk, so it needs no back-pressure: the node merges as the leader pulls. */
export function sortSink(
  spec: Sorting & { readonly shapes: readonly Shape[] },
  { memory, spill, budget, slices }: SinkContext,
): Sink {
  const counters = { NumSentRows: 0, SortDataSize: 0, InitialRunsCreated: 0 };
  const sorter = new ExternalSorter(spec.shapes, spec, { memory, spill, budget, slices, counters });
  let runs: readonly Run[] = [];
  return {
    append: (selection) => sorter.append(selection),
    drain: () => sorter.makeRoom(),
    bound: () => sorter.lastWithinLimit()?.columns[spec.order[0].column],
    *finish() {
      runs = yield* sorter.finish();
      const rows = runs.flat().reduce((sum, page) => sum + page.rows, 0);
      counters.NumSentRows = Math.min(rows, spec.limit ?? rows);
    },
    result: () => ({ counters, runs }),
  };
}
