import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { ValueArray, Vector } from '../../shared/vectors/vector.ts';
import type { Partitions } from './partitions.ts';
import { numbersOf } from './picks.ts';

function integers(values: ValueArray): Vector {
  return { class: 'int32', validity: null, values };
}

export function rowNumbers(partitions: Partitions): Vector {
  const { rows, starts } = partitions;
  const values = partitions.integers();
  for (let row = 0; row < rows; row++) values[row] = row - starts[row] + 1;
  return integers(values);
}

export function ranks(partitions: Partitions): Vector {
  const { rows, starts, peers } = partitions;
  const values = partitions.integers();
  for (let row = 0; row < rows; row++)
    values[row] = peers.starts[peers.ofRow[row]] - starts[row] + 1;
  return integers(values);
}

export function denseRanks(partitions: Partitions): Vector {
  const { rows, starts, peers } = partitions;
  const values = partitions.integers();
  for (let row = 0; row < rows; row++)
    values[row] = peers.ofRow[row] - peers.ofRow[starts[row]] + 1;
  return integers(values);
}

export function percentRanks(partitions: Partitions): Vector {
  const { rows, starts, ends, peers } = partitions;
  const values = partitions.doubles();
  for (let row = 0; row < rows; row++) {
    const before = peers.starts[peers.ofRow[row]] - starts[row];
    values[row] = before / Math.max(ends[row] - starts[row] - 1, 1);
  }
  return { class: 'float64', validity: null, values };
}

export function cumulativeShares(partitions: Partitions): Vector {
  const { rows, starts, ends, peers } = partitions;
  const values = partitions.doubles();
  for (let row = 0; row < rows; row++) {
    values[row] = (peers.starts[peers.ofRow[row] + 1] - starts[row]) / (ends[row] - starts[row]);
  }
  return { class: 'float64', validity: null, values };
}

export function tiles(counts: Vector, partitions: Partitions): Vector {
  const { rows, starts, ends, memory } = partitions;
  const { validity } = counts;
  const wanted = numbersOf(counts, rows, memory);
  const values = partitions.integers();
  for (let row = 0; row < rows; row++) {
    if (validity?.[row] === 0) continue;
    values[row] = tileOf(row - starts[row], ends[row] - starts[row], wanted[row]);
  }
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
