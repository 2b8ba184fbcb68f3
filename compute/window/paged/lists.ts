import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { checkStopped } from '../../../shared/errors/stop-check.ts';
import { formatByteSize } from '../../../shared/memory/byte-size.ts';
import { Loan } from '../../../shared/memory/loan.ts';
import { maxFrameBytes } from '../../../shared/runtime/compiled/collected-lists.ts';
import { atOnce } from '../../../shared/runtime/steps.ts';
import { BatchBuilder } from '../../../shared/vectors/batch-builder.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { AggregateSpec } from '../aggregates.ts';
import { listsOf } from '../lists.ts';
import type { Frames } from './frames.ts';
import {
  type Evaluator,
  intervalOf,
  type PagedColumn,
  type PagedPartition,
  type Pass,
} from './partition.ts';
import { RunningTotal } from './running-total.ts';

/** `collect`. A list is one value, so this alone must hold the values of a frame. */
export function* lists(
  { type, once, value }: AggregateSpec,
  column: PagedColumn,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
): Pass<Evaluator> {
  const { starts: pageStarts, space } = partition;
  const mostBytes = maxFrameBytes(space.budget.limitBytes);
  const scratch = new Loan(space.memory);
  const counted = yield* RunningTotal.ofValues(partition, column);
  return (block) => {
    const { first, columns, memory } = block;
    const frames = framesOf(block);
    if (once) frames.ends.fill(0, first === 0 ? 1 : 0);
    const from = frames.starts.reduce((least, place) => Math.min(least, place));
    const to = frames.ends.reduce((most, place) => Math.max(most, place));
    const values = new BatchBuilder([columns[defined(value, 'value to collect')]], memory);
    for (let page = intervalOf(pageStarts, from); pageStarts[page] < to; page++) {
      checkStopped();
      const start = Math.max(from - pageStarts[page], 0);
      const count = Math.min(to, pageStarts[page + 1]) - pageStarts[page] - start;
      const read = { rows: count, columns: [column(page, scratch, start, start + count)] };
      const valid = rowRange(0, count).filter((row) => read.columns[0].validity?.[row] !== 0);
      values.append(selectRows(read, valid));
      scratch.clear();
      if (values.bytes > mostBytes) throw tooLarge(mostBytes);
    }
    const [skipped] = counted.before(Float64Array.of(from), memory);
    const [starts, ends] = [frames.starts, frames.ends].map((places) =>
      Int32Array.from(counted.before(places, memory), (count) => count - skipped),
    );
    return atOnce(listsOf(type, values.view().columns[0], values.rows, { starts, ends }, memory));
  };
}

function tooLarge(mostBytes: number): ShoalError {
  const message =
    'out of memory: a window aggregate that keeps its values, such as listagg or array_agg, must ' +
    `hold all those of a frame, and they pass ${formatByteSize(mostBytes)}`;
  return new ShoalError('outOfMemory', message, {
    hint: 'Use smaller partitions or frames, or raise memory_limit: the values may take an eighth of it.',
  });
}
