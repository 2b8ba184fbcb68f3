// Takes a partition's rows into the order of some value, and what was learnt there back to their places.

import { assert } from '../../../shared/errors/assert.ts';
import { Loan } from '../../../shared/memory/loan.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import type { Ordered } from '../../../shared/runtime/sort/sorter.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { SortKey, Vector } from '../../../shared/vectors/vector.ts';
import { ExternalSorter } from '../../sort/external-sorter.ts';
import { inParts, type Tape } from '../../sort/tape.ts';
import { pageBytes } from '../../sort/workspace.ts';
import type { SpilledChunk } from '../../spill/spilled-chunk.ts';
import type { PagedColumn, PagedPartition, Pass } from './partition.ts';

const NUMBER = { class: 'int32' } as const;

/**
 * Visits the values that are not NULL in order, a page's worth at a time. Each row is a value and its
 * place, and of equal values the earliest place comes first. `column` may hide some of `value`'s rows.
 */
export function* inOrderOfValue(
  { value, column }: { readonly value: number; readonly column: PagedColumn },
  order: readonly SortKey[],
  { tape, starts, space }: PagedPartition,
  visit: (part: Ordered) => Pass<void>,
): Pass<void> {
  const sorter = new ExternalSorter([tape[0].columns[value], NUMBER], { order }, space);
  const memory = new Loan(space.memory);
  for (const [page, { rows }] of tape.entries()) {
    const vector = column(page, memory);
    const places = numbers(rowRange(starts[page], starts[page + 1], memory));
    const valid = rowRange(0, rows, memory).filter((row) => vector.validity?.[row] !== 0);
    sorter.append(selectRows({ rows, columns: [vector, places] }, valid));
    yield* sorter.makeRoom();
    memory.clear();
    yield;
  }
  for (const lot of sorter.sorted()) {
    for (const part of lot ? inParts(lot, () => pageBytes(space)) : []) {
      yield* visit(part);
      yield;
    }
    yield;
  }
}

/** Numbers for some of a partition's places, which are given in any order. */
export class Notes {
  private readonly sorter: ExternalSorter;

  constructor(private readonly partition: PagedPartition) {
    this.sorter = new ExternalSorter([NUMBER, NUMBER], { order: [ascending(0)] }, partition.space);
  }

  /** A note for each of these rows of `inOrderOfValue`. Of two for one place, the later holds. */
  *add({ batch, order }: Ordered, notes: Int32Array): Pass<void> {
    const places = { vector: batch.columns[1], indexes: order };
    const noted = { vector: numbers(notes), indexes: rowRange(0, notes.length) };
    this.sorter.append({ rows: notes.length, columns: [places, noted] });
    yield* this.sorter.makeRoom();
  }

  /** A page for each of the partition's, with `otherwise` where there is no note. */
  *inPages(otherwise: number, write: (notes: Int32Array) => SpilledChunk): Pass<Tape> {
    const { partition } = this;
    const { starts, tape, memory } = partition;
    const pages: SpilledChunk[] = [];
    const mostRows = tape.reduce((most, { rows }) => Math.max(most, rows), 0);
    const page = memory.allocate(Int32Array, mostRows).fill(otherwise);
    function* endPagesBefore(place: number) {
      while (starts[pages.length + 1] <= place) {
        pages.push(write(page.subarray(0, partition.rowsOf(pages.length))));
        page.fill(otherwise);
        yield;
      }
    }
    for (const lot of this.sorter.sorted()) {
      yield;
      if (!lot) continue;
      const [places, notes] = lot.batch.columns;
      assert(places.class === NUMBER.class && notes.class === NUMBER.class, 'notes are numbers');
      for (const row of lot.order) {
        const place = places.values[row];
        if (place >= starts[pages.length + 1]) yield* endPagesBefore(place);
        page[place - starts[pages.length]] = notes.values[row];
      }
    }
    yield* endPagesBefore(partition.rows);
    return pages;
  }
}

export function numbers(values: Int32Array): Vector {
  return { ...NUMBER, validity: null, values };
}
