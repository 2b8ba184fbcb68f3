import { expect, test } from 'vitest';
import { ExternalSorter } from '../../../compute/sort/external-sorter.ts';
import { findsMemory } from '../../../compute/sort/workspace.ts';
import { SpillSpace } from '../../../compute/spill/spill-space.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import type { Counters } from '../../../shared/task/stream-report.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import { tempDir } from '../../harness/temp.ts';

const MIB = 1 << 20;
const ROWS = 1 << 20;
const STEP_ROWS = 2048;

/** Sorts shuffled numbers, checks them, and gives the counters. */
function sortIn(pool: Pool, beforeAppend = (_first: number) => () => {}): Counters {
  const budget = pool.openBudget();
  const memory = pool.scopeIn(budget);
  const disk = SpillSpace.create(tempDir(), Infinity);
  const space = { memory, budget, spill: disk.of(memory.owner), slices: 1, counters: {} };
  const sorter = new ExternalSorter([{ class: 'int53' }], { order: [ascending(0)] }, space);
  for (let first = 0; first < ROWS; first += STEP_ROWS) {
    const values = new Float64Array(STEP_ROWS).map((_, row) => ((first + row) * 104_729) % ROWS);
    const columns = [{ class: 'int53', validity: null, values }];
    const undo = beforeAppend(first);
    sorter.append(selectRows({ rows: STEP_ROWS, columns }, rowRange(0, STEP_ROWS)));
    undo();
    Array.from(sorter.makeRoom());
  }
  let inPlace = 0;
  for (const lot of sorter.sorted()) {
    for (const row of lot?.order ?? []) if (lot.batch.columns[0].values[row] === inPlace) inPlace++;
  }
  expect([inPlace, budget.usedBytes, disk.usedBytes()]).toEqual([ROWS, 0, 0]);
  return space.counters;
}

test('a sort that fits writes nothing', () => {
  expect(sortIn(Pool.create(256 * MIB))).toEqual({ InitialRunsCreated: 1, SortDataSize: 8 * ROWS });
});

test('a sort spills when the free memory lies in gaps too small for it', () => {
  const pool = Pool.create(256 * MIB);
  const other = pool.scope();
  const gaps = Array.from({ length: 60 }, () => {
    other.allocate(Uint8Array, MIB / 4);
    return other.allocate(Uint8Array, 4 * MIB);
  });
  for (const gap of gaps) other.free(gap);
  expect(sortIn(pool).InitialRunsCreated).toBeGreaterThan(2);
});

test('a sort loses no row when another thread takes the room that it was to grow into', () => {
  const pool = Pool.create(256 * MIB);
  const other = pool.scope();
  const counters = sortIn(pool, (first) => {
    if (first === ROWS / 2) while (findsMemory(() => other.allocate(Uint8Array, MIB)));
    return () => other.clear();
  });
  expect(counters.InitialRunsCreated).toBe(2);
});
