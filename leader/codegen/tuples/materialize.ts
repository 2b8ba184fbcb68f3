import { type Term, weightOf } from '../../specialize/descriptor.ts';
import { evaluate } from '../values/evaluate.ts';
import { storeValue } from '../values/storage.ts';
import type { Driver } from './driver.ts';
import { type BatchColumn, columnAt, type Frame, forEachRow, type Rows } from './rows.ts';

// V8 optimises no function above 60 KB of bytecode, and is slow to optimise a large one.
const MAX_KERNEL_WEIGHT = 120;

/** Divides work between kernels, in order. */
export function splitByWeight<T>(items: readonly T[], weigh: (item: T) => number): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const item of items) {
    const weight = weigh(item);
    if (weight > room) {
      groups.push([]);
      room = MAX_KERNEL_WEIGHT;
    }
    groups[groups.length - 1].push(item);
    room -= weight;
  }
  return groups;
}

/** Gives each term a column: its own if it is one, else a vector that it is computed into. */
export function materialize(driver: Driver, rows: Rows, terms: readonly Term[]): BatchColumn[] {
  const frame: Frame = { kind: 'run' };
  const items = terms.map((term) => ({
    term,
    column:
      term.op === 'column' ? columnAt(rows.columns, term.slot) : { ...driver.scratch(term), frame },
  }));
  const computed = items.filter(({ term }) => term.op !== 'column');
  for (const group of splitByWeight(computed, ({ term }) => weightOf(term) + 1)) {
    driver.call('project', (code) => {
      forEachRow(code, rows, (row, position) => {
        for (const { term, column } of group)
          storeValue(code, column, position, evaluate(term, row));
      });
    });
  }
  return items.map((item) => item.column);
}

/** The same columns as a batch of their own, whose slots are their places in the list. */
export function asRows(rows: Rows, columns: readonly BatchColumn[]): Rows {
  return { count: rows.count, columns: new Map(columns.entries()) };
}
