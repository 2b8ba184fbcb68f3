// Window functions whose result is the value of another row.

import { checkStopped } from '../../../shared/errors/stop-check.ts';
import { atOnce } from '../../../shared/runtime/steps.ts';
import type { CallSpec } from '../../../shared/task/window-spec.ts';
import { BatchBuilder } from '../../../shared/vectors/batch-builder.ts';
import { convertVector } from '../../../shared/vectors/convert.ts';
import { copyRows, rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { checkedPlace, NO_ROW, numbersOf } from '../picks.ts';
import type { Frames } from './frames.ts';
import {
  type Block,
  type Evaluator,
  forRows,
  type PagedColumn,
  type PagedPartition,
  type Pass,
} from './partition.ts';
import { RunningTotal } from './running-total.ts';

/** Wanted rows that lie further apart than this are read one by one. */
const MAX_GAP_ROWS = 1024;

/** The value at each place, and where there is none the row's own `otherwise`. */
export function fetch(
  partition: PagedPartition,
  column: PagedColumn,
  places: Float64Array,
  otherwise: Vector,
  { rows, memory }: Block,
): Vector {
  const picked = rowRange(0, rows, memory);
  const found = new BatchBuilder([otherwise], memory);
  found.append(selectRows({ rows, columns: [otherwise] }, picked));
  partition.byPage(places, (page, indexes, scratch) => {
    const rowAt = (at: number) => places[indexes[at]] - partition.starts[page];
    const wanted = scratch.allocate(Int32Array, indexes.length);
    for (let from = 0, to = 1; from < indexes.length; from = to++) {
      while (to < indexes.length && rowAt(to) - rowAt(to - 1) <= MAX_GAP_ROWS) to++;
      const [start, end] = [rowAt(from), rowAt(to - 1) + 1];
      for (let at = from; at < to; at++) {
        wanted[at] = rowAt(at) - start;
        picked[indexes[at]] = found.rows + at - from;
      }
      checkStopped();
      const read = column(page, scratch, start, end);
      const vector = convertVector(read, end - start, otherwise.class, scratch);
      found.append(selectRows({ rows: end - start, columns: [vector] }, wanted.subarray(from, to)));
    }
  });
  return copyRows(found.view(), picked, memory).columns[0];
}

/** A vector of the class of one of the block's columns. */
export function nulls({ rows, columns, memory }: Block, column: number): Vector {
  return { ...columns[column], validity: memory.allocate(Uint8Array, rows).fill(0) };
}

/** `lag` and `lead`. */
export function* shifted(
  call: CallSpec & { name: 'lag' | 'lead' },
  partition: PagedPartition,
): Pass<Evaluator> {
  const value = partition.column(call.value);
  const counted = yield* RunningTotal.ofValues(partition, call.ignoreNulls ? value : undefined);
  const direction = call.name === 'lag' ? -1 : 1;
  return (block) => {
    const { first, rows, columns, memory } = block;
    const distance = columns[call.distance];
    const distances = atOnce(numbersOf(distance, rows, memory));
    const stepOf = (row: number) => distances[row] * direction;
    const from = forRows(block, (row) => first + row + (stepOf(row) > 0 ? 1 : 0));
    const before = counted.before(from, memory);
    const counts = forRows(block, (row) => before[row] + stepOf(row) - (stepOf(row) > 0 ? 1 : 0));
    const places = counted.find(counts, NO_ROW, memory);
    const otherwise = convertVector(columns[call.otherwise], rows, call.class, memory);
    const validity = memory.allocate(Uint8Array, rows);
    for (let row = 0; row < rows; row++) {
      const hasDistance = distance.validity?.[row] !== 0;
      validity[row] = hasDistance ? (otherwise.validity?.[row] ?? 1) : 0;
      if (!hasDistance) places[row] = NO_ROW;
      else if (distances[row] === 0) places[row] = first + row;
    }
    return fetch(partition, value, places, { ...otherwise, validity }, block);
  };
}

interface Place {
  readonly value: number;
  /** The column that gives it, from 1. Without one, 1 for every row. */
  readonly place?: number;
  readonly fromEnd: boolean;
  readonly ignoreNulls: boolean;
}

/** The value at some place in each frame. */
export function* valuesAt(
  { value, place, fromEnd, ignoreNulls }: Place,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
  column = partition.column(value),
): Pass<Evaluator> {
  const counted = yield* RunningTotal.ofValues(partition, ignoreNulls ? column : undefined);
  return (block) => {
    const { rows, columns, memory } = block;
    const frames = framesOf(block);
    const firsts = counted.before(frames.starts, memory);
    const ends = counted.before(frames.ends, memory);
    const given = place === undefined ? undefined : columns[place];
    const wanted = given && atOnce(numbersOf(given, rows, memory));
    const counts = forRows(block, (row) => {
      if (given?.validity?.[row] === 0) return NO_ROW;
      const nth = wanted ? checkedPlace(wanted[row]) : 1;
      if (nth > ends[row] - firsts[row]) return NO_ROW;
      return fromEnd ? ends[row] - nth : firsts[row] + nth - 1;
    });
    const places = counted.find(counts, NO_ROW, memory);
    return fetch(partition, column, places, nulls(block, value), block);
  };
}
