import { DRIVER_PREFIX } from '../../../shared/runtime/segment.ts';
import { type Accumulator, type AggregateStep, weightOf } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import { ACCUMULATORS } from '../structures/accumulators.ts';
import { GroupKeys } from '../structures/group-keys.ts';
import { Driver } from '../tuples/driver.ts';
import { splitByWeight } from '../tuples/materialize.ts';
import { forEachRow, type Rows } from '../tuples/rows.ts';
import { evaluate, type Row } from '../values/evaluate.ts';
import type { VectorRef } from '../values/storage.ts';
import { booleanValue, isTrue, whenValid } from '../values/value.ts';
import type { StepContext } from './operator.ts';

interface Total {
  readonly accumulator: Accumulator;
  readonly state: VectorRef;
}

export function aggregate(step: AggregateStep, input: Rows, context: StepContext): void {
  const { driver } = context;
  const keys = new GroupKeys(driver, step);
  const { table } = keys;
  const totals = step.accumulators.map((accumulator) => ({
    accumulator,
    state: table.attach(accumulator, ACCUMULATORS[accumulator.kind].create(accumulator)),
  }));

  const groupAt = keys.assignGroups(input);
  const weigh = ({ accumulator }: Total) =>
    weightOf(accumulator.input) + weightOf(accumulator.filter) + 4;
  for (const some of splitByWeight(totals, weigh)) {
    driver.call('accumulate', (code) => {
      forEachRow(code, input, (row, position) => {
        const group = groupAt(code, position);
        for (const total of some) accumulate(total, row, group);
      });
    });
  }

  const drain = driver.module.names.fresh(`${DRIVER_PREFIX}Groups`);
  const passOn = js`yield* ${drain}()`;
  if (step.keys.length > 0) for (const counters of table.counters()) context.report(counters);
  if (step.keys.length > 0 && step.phase === 'partial') {
    driver.when(keys.isFull(), () => driver.run(passOn));
  }
  context.atEndOf(step.phase === 'final' ? 'morsel' : 'input', passOn);
  const body = emitGroups(keys, totals, context);
  driver.module.setup.nest(js`function* ${drain}()`, () => driver.module.setup.include(body));
}

function accumulate({ accumulator, state }: Total, row: Row, group: Code): void {
  const { code } = row;
  const add = () => {
    const value = accumulator.input ? evaluate(accumulator.input, row) : booleanValue(js`1`);
    const scalar = { class: value.class, parts: value.parts, words: value.words };
    whenValid(code, [value], () => ACCUMULATORS[accumulator.kind].add(code, state, group, scalar));
  };
  if (accumulator.filter) code.when(isTrue(evaluate(accumulator.filter, row)), add);
  else add();
}

/** The table's own columns are the next step's input: nothing is copied. */
function emitGroups(keys: GroupKeys, totals: readonly Total[], context: StepContext): Driver {
  const driver = new Driver(context.driver.module);
  const groups = js`${keys.table.name}.groups`;
  for (const { accumulator, state } of totals) {
    if (ACCUMULATORS[accumulator.kind].settles(accumulator)) {
      driver.run(js`${state.vector}.settle(${groups})`);
    }
  }
  driver.forEachBatch(0, groups, (first, count) => {
    const frame = { kind: 'run', first } as const;
    const columns = keys.columnsIn(driver, frame);
    for (const { accumulator, state } of totals) columns.set(accumulator.slot, { ...state, frame });
    context.consume(driver, { count, columns });
  });
  keys.clear(driver);
  return driver;
}
