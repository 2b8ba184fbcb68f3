import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { inSteps, type Pausing } from '../../shared/runtime/steps.ts';
import type { ValueArray, Vector } from '../../shared/vectors/vector.ts';
import type { Partitions } from './partitions.ts';
import { numbersOf } from './picks.ts';

function integers(values: ValueArray): Vector {
  return { class: 'int32', validity: null, values };
}

export function* rowNumbers(partitions: Partitions): Pausing<Vector> {
  const { rows, starts } = partitions;
  const values = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) values[row] = row - starts[row] + 1;
  });
  return integers(values);
}

export function* ranks(partitions: Partitions): Pausing<Vector> {
  const { rows, starts } = partitions;
  const peers = yield* partitions.peers();
  const values = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++)
      values[row] = peers.starts[peers.ofRow[row]] - starts[row] + 1;
  });
  return integers(values);
}

export function* denseRanks(partitions: Partitions): Pausing<Vector> {
  const { rows, starts } = partitions;
  const peers = yield* partitions.peers();
  const values = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++)
      values[row] = peers.ofRow[row] - peers.ofRow[starts[row]] + 1;
  });
  return integers(values);
}

export function* percentRanks(partitions: Partitions): Pausing<Vector> {
  const { rows, starts, ends } = partitions;
  const peers = yield* partitions.peers();
  const values = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const before = peers.starts[peers.ofRow[row]] - starts[row];
      values[row] = before / Math.max(ends[row] - starts[row] - 1, 1);
    }
  });
  return { class: 'float64', validity: null, values };
}

export function* cumulativeShares(partitions: Partitions): Pausing<Vector> {
  const { rows, starts, ends } = partitions;
  const peers = yield* partitions.peers();
  const values = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      values[row] = (peers.starts[peers.ofRow[row] + 1] - starts[row]) / (ends[row] - starts[row]);
    }
  });
  return { class: 'float64', validity: null, values };
}

export function* tiles(counts: Vector, partitions: Partitions): Pausing<Vector> {
  const { rows, starts, ends, memory } = partitions;
  const { validity } = counts;
  const wanted = yield* numbersOf(counts, rows, memory);
  const values = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      if (validity?.[row] === 0) continue;
      values[row] = tileOf(row - starts[row], ends[row] - starts[row], wanted[row]);
    }
  });
  return { class: 'int32', validity, values };
}

/** The tiles differ in size by at most one row, and the larger ones come first. */
export function tileOf(place: number, rows: number, count: number): number {
  if (count <= 0) {
    throw new ShoalError('invalidArgumentForNtile', 'the argument of ntile must be above zero');
  }
  const size = Math.floor(rows / count);
  const large = rows % count;
  const inLarge = place < large * (size + 1);
  return Math.floor(inLarge ? place / (size + 1) : (place - large) / size) + 1;
}
