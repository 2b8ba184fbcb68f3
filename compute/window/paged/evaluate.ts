// A window over a partition that is larger than memory. The partition lies on disk as pages. A call
// first goes through them and notes a little of each; then the results of one page need only that
// and the few pages where its frames start and end.

import { Loan } from '../../../shared/memory/loan.ts';
import { atOnce } from '../../../shared/runtime/steps.ts';
import type { CallSpec, WindowSpec } from '../../../shared/task/window-spec.ts';
import type { Batch, Validity, Vector } from '../../../shared/vectors/vector.ts';
import type { Tape } from '../../sort/tape.ts';
import type { Workspace } from '../../sort/workspace.ts';
import { readSpilled } from '../../spill/spilled-chunk.ts';
import type { AggregateSpec } from '../aggregates.ts';
import { numbersOf } from '../picks.ts';
import { tileOf } from '../ranks.ts';
import { withoutRepeats } from './distinct.ts';
import { extremes } from './extremes.ts';
import { Framer, type Frames } from './frames.ts';
import { lists } from './lists.ts';
import { type Block, type Evaluator, forRows, PagedPartition, type Pass } from './partition.ts';
import { shifted, valuesAt } from './picks.ts';
import { ranked } from './ranked.ts';
import { RunningTotal } from './running-total.ts';
import { inFrames, sums } from './sums.ts';

const PEERS = { by: 'groups', offset: 0 } as const;
const LIST_BLOCK_ROWS = 512;

/** Gives each block with a column for each call, good until the next. It removes the tape. */
export function* evaluatePaged(
  tape: Tape,
  { orderBy, calls }: WindowSpec,
  space: Workspace,
): Generator<Batch | undefined, void> {
  const partition = new PagedPartition(tape, space);
  const framer = new Framer(partition, orderBy);
  const evaluators: Evaluator<Vector | Pass<Vector>>[] = [];
  for (const call of calls) evaluators.push(yield* prepare(call, framer, partition));
  const memory = new Loan(space.memory);
  // A list for each row can be far larger than its page.
  const makesLists = calls.some((call) => call.name === 'collect' && !call.once);
  for (const [page, file] of tape.entries()) {
    for (let start = 0, end = 0; start < file.rows; start = end) {
      end = makesLists ? Math.min(start + LIST_BLOCK_ROWS, file.rows) : file.rows;
      const first = partition.starts[page] + start;
      const block = { ...readSpilled(file, memory, { start, end }), first, memory };
      const columns = [...block.columns];
      for (const evaluate of evaluators) {
        const result = evaluate(block);
        columns.push('class' in result ? result : yield* result);
        yield;
      }
      yield { rows: block.rows, columns };
      memory.clear();
    }
  }
  partition.free();
}

function* prepare(
  call: CallSpec,
  framer: Framer,
  partition: PagedPartition,
): Pass<Evaluator<Vector | Pass<Vector>>> {
  const { rows } = partition;
  switch (call.name) {
    case 'row_number':
      return (block) => integers(block, (row) => block.first + row + 1);
    case 'rank':
      return from(yield* framer.bounds(PEERS, 0), integers, (before) => before + 1);
    case 'dense_rank':
      return from(yield* framer.groupNumbers(), integers, (number) => number);
    case 'percent_rank':
      return from(yield* framer.bounds(PEERS, 0), doubles, (before) => before / (rows - 1 || 1));
    case 'cume_dist':
      return from(yield* framer.bounds(PEERS, 1), doubles, (end) => end / rows);
    case 'ntile':
      return (block) => {
        const { validity } = block.columns[call.buckets];
        const counts = atOnce(numbersOf(block.columns[call.buckets], block.rows, block.memory));
        const tile = (row: number) =>
          validity?.[row] === 0 ? 0 : tileOf(block.first + row, rows, counts[row]);
        return integers(block, tile, validity);
      };
    case 'lag':
    case 'lead':
      return yield* shifted(call, partition);
    case 'nth_value':
    case 'last_value': {
      const place = { ...call, fromEnd: call.name === 'last_value' };
      return yield* valuesAt(place, yield* framer.frames(call.frame), partition);
    }
    case 'percentile_cont':
    case 'percentile_disc':
    case 'mode': {
      const { value, distinct } = call;
      const column = distinct
        ? yield* withoutRepeats(value, value, partition)
        : partition.column(value);
      return yield* ranked(call, column, yield* framer.frames(call.frame), partition);
    }
    default:
      return yield* aggregated(call, yield* framer.frames(call.frame), partition);
  }
}

function* aggregated(
  call: AggregateSpec,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
): Pass<Evaluator> {
  const { name, value, distinct, distinctBy } = call;
  if (value === undefined) return counts(yield* RunningTotal.ofValues(partition), framesOf);
  // Repeats change none of these three.
  if (name === 'min' || name === 'max') {
    return yield* extremes(value, name === 'max', framesOf, partition);
  }
  if (name === 'first') {
    return yield* valuesAt({ value, fromEnd: false, ignoreNulls: true }, framesOf, partition);
  }
  const column = distinct
    ? yield* withoutRepeats(value, distinctBy ?? value, partition)
    : partition.column(value);
  if (name === 'count') return counts(yield* RunningTotal.ofValues(partition, column), framesOf);
  if (name === 'last') {
    return yield* valuesAt(
      { value, fromEnd: true, ignoreNulls: true },
      framesOf,
      partition,
      column,
    );
  }
  return yield* (name === 'collect' ? lists : sums)(call, column, framesOf, partition);
}

function counts(counted: RunningTotal, framesOf: Evaluator<Frames>): Evaluator {
  const countsOf = (block: Block) => inFrames(counted, framesOf(block), block);
  return from(countsOf, integers, (count) => count);
}

/** A column that follows from one number for each row. */
function from(
  numbersOf: Evaluator<Float64Array>,
  column: typeof integers | typeof doubles,
  result: (number: number) => number,
): Evaluator {
  return (block) => {
    const numbers = numbersOf(block);
    return column(block, (row) => result(numbers[row]));
  };
}

function integers(block: Block, valueAt: (row: number) => number, validity: Validity = null) {
  const values = block.memory.allocate(Int32Array, block.rows);
  values.set(forRows(block, valueAt));
  return { class: 'int32', validity, values } as const;
}

function doubles(block: Block, valueAt: (row: number) => number) {
  return { class: 'float64', validity: null, values: forRows(block, valueAt) } as const;
}
