import type { Slot } from '../../specialize/descriptor.ts';
import type { Code } from '../fragments/code.ts';
import type { Driver } from '../tuples/driver.ts';
import type { Rows } from '../tuples/rows.ts';

/** What an operator has of its segment while its code is generated. */
export interface StepContext {
  readonly driver: Driver;
  /** Whether a later step, or the sink, reads the column. */
  isNeeded(slot: Slot): boolean;
  /** Generates the rest of the segment for a batch of output. An operator calls it once. */
  consume(driver: Driver, rows: Rows): void;
  /** Adds a statement, before those of later steps, to run when a morsel or the input ends. */
  atEndOf(unit: 'morsel' | 'input', statement: Code): void;
  /** Adds an object of counters to the step's profile. */
  report(counters: Code): void;
  /** Counts rows that a filter has dropped, for the funnel of the scan below it. */
  countDropped(rows: Code): void;
}
