import { type FilterStep, slotsRead, type Term, weightOf } from '../../specialize/descriptor.ts';
import { js } from '../fragments/code.ts';
import { forEachRow, forEachRowUnrolled, type Rows } from '../tuples/rows.ts';
import { Survivors } from '../tuples/survivors.ts';
import { evaluate } from '../values/evaluate.ts';
import { isTrue } from '../values/value.ts';
import type { StepContext } from './operator.ts';

const MAX_UNROLLED_WEIGHT = 7;

function isShort(term: Term): boolean {
  const isTest = term.op === 'compare' || term.op === 'and' || term.op === 'keyFilter';
  return isTest && !term.costly && weightOf(term) <= MAX_UNROLLED_WEIGHT;
}

/** Selects without a branch: every row is written, and only one that passes is counted. */
export function filter(step: FilterStep, input: Rows, context: StepContext): void {
  const { driver } = context;
  const output = step.predicates.reduce((rows, predicate, index): Rows => {
    const stillTested = slotsRead(step.predicates.slice(index + 1));
    const isNeeded = (slot: number) => stillTested.has(slot) || context.isNeeded(slot);
    const survivors = new Survivors(driver, rows.columns, isNeeded);
    const count = driver.count('filter', (code) => {
      const kept = code.variable('kept', 0);
      const loop = index === 0 && isShort(predicate) ? forEachRowUnrolled : forEachRow;
      loop(code, rows, (row) => {
        survivors.put(row, kept);
        code.run(js`${kept} += ${isTrue(evaluate(predicate, row))}`);
      });
      return kept;
    });
    return { count, columns: survivors.columns };
  }, input);
  driver.when(js`${output.count} > 0`, () => context.consume(driver, output));
}
