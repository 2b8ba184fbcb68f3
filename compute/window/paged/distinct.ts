import { assert } from '../../../shared/errors/assert.ts';
import { Loan } from '../../../shared/memory/loan.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { Changes } from '../../sort/changes.ts';
import { ExternalSorter } from '../../sort/external-sorter.ts';
import { inParts } from '../../sort/tape.ts';
import { pageBytes } from '../../sort/workspace.ts';
import type { SpilledChunk } from '../../spill/spilled-chunk.ts';
import { flagsOf, type PagedColumn, type PagedPartition, type Pass } from './partition.ts';

const PLACE = { class: 'int32' } as const;
const BY_FIRST_COLUMN = { order: [ascending(0)] };

/** The column, but NULL where the partition has had the value of `distinctBy` before. */
export function* withoutRepeats(
  value: number,
  distinctBy: number,
  partition: PagedPartition,
): Pass<PagedColumn> {
  const column = partition.column(value);
  let validity = partition.firstOfEachValue.get(distinctBy);
  if (!validity) {
    const byValue = yield* sortByValue(distinctBy, partition);
    validity = yield* flagPlaces(yield* firstPlaces(byValue, partition), partition);
    partition.firstOfEachValue.set(distinctBy, validity);
  }
  return (...part) => ({ ...column(...part), validity: flagsOf(validity, ...part) });
}

/** The values that are not NULL, each with its place. */
function* sortByValue(value: number, partition: PagedPartition): Pass<ExternalSorter> {
  const { tape, starts, space } = partition;
  const sorter = new ExternalSorter([tape[0].columns[value], PLACE], BY_FIRST_COLUMN, space);
  const memory = new Loan(space.memory);
  for (const [page, { rows }] of tape.entries()) {
    const vector = partition.column(value)(page, memory);
    const values = rowRange(starts[page], starts[page + 1], memory);
    const places: Vector = { ...PLACE, validity: null, values };
    const valid = rowRange(0, rows, memory).filter((row) => vector.validity?.[row] !== 0);
    sorter.append(selectRows({ rows, columns: [vector, places] }, valid));
    yield* sorter.makeRoom();
    memory.clear();
    yield;
  }
  return sorter;
}

/** The sort is stable, so the first of equal values has the earliest place. */
function* firstPlaces(byValue: ExternalSorter, { space }: PagedPartition): Pass<ExternalSorter> {
  const sorter = new ExternalSorter([PLACE], BY_FIRST_COLUMN, space);
  const changes = new Changes(BY_FIRST_COLUMN.order, space.memory);
  for (const lot of byValue.sorted()) {
    for (const part of lot ? inParts(lot, () => pageBytes(space)) : []) {
      const indexes = Int32Array.from(changes.among(part), (at) => part.order[at]);
      sorter.append({
        rows: indexes.length,
        columns: [{ vector: part.batch.columns[1], indexes }],
      });
      yield* sorter.makeRoom();
      yield;
    }
    yield;
  }
  return sorter;
}

function* flagPlaces(places: ExternalSorter, partition: PagedPartition): Pass<SpilledChunk[]> {
  const { starts, tape, memory } = partition;
  const pages: SpilledChunk[] = [];
  const mostRows = tape.reduce((most, { rows }) => Math.max(most, rows), 0);
  const flags = memory.allocate(Int8Array, mostRows).fill(0);
  function* endPagesBefore(place: number) {
    while (starts[pages.length + 1] <= place) {
      pages.push(partition.writeFlags(flags.subarray(0, partition.rowsOf(pages.length))));
      flags.fill(0);
      yield;
    }
  }
  for (const lot of places.sorted()) {
    yield;
    if (!lot) continue;
    const [vector] = lot.batch.columns;
    assert(vector.class === PLACE.class, 'places are numbers');
    for (const row of lot.order) {
      const place = vector.values[row];
      if (place >= starts[pages.length + 1]) yield* endPagesBefore(place);
      flags[place - starts[pages.length]] = 1;
    }
  }
  yield* endPagesBefore(partition.rows);
  return pages;
}
