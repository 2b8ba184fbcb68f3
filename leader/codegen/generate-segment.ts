import { DRIVER_PREFIX } from '../../shared/runtime/segment.ts';
import {
  type Descriptor,
  type Slot,
  type Step,
  slotsRead,
  type Term,
  termsOf,
} from '../specialize/descriptor.ts';
import { type Code, js, list, rt } from './fragments/code.ts';
import { Module } from './fragments/module.ts';
import { aggregate } from './operators/aggregate.ts';
import { filter, filterSource } from './operators/filter.ts';
import type { StepContext } from './operators/operator.ts';
import { probe } from './operators/probe.ts';
import { project } from './operators/project.ts';
import { unnest } from './operators/unnest.ts';
import { Driver } from './tuples/driver.ts';
import { materialize } from './tuples/materialize.ts';
import type { BatchColumn, Columns, Frame, Rows } from './tuples/rows.ts';

/** Generates a `SegmentModule`: kernels that loop over a batch, and generators that drive them. */
export function generateSegment(descriptor: Descriptor): string {
  const module = new Module();
  const { setup } = module;
  const push = new Driver(module);
  const endings = { morsel: new Driver(module), input: new Driver(module) };
  const lastUse = lastUses(descriptor);
  const first = descriptor.steps.at(0);
  const produced = descriptor.steps.map(() => setup.variable('produced', 0));
  const counters = produced.map((rows) => [js`RowsProduced: ${rows}`]);
  const dropped = first?.kind === 'filter' ? setup.variable('dropped', 0) : undefined;

  function generateFrom(index: number, driver: Driver, rows: Rows): void {
    const step = descriptor.steps.at(index);
    if (!step) {
      yieldSelection(driver, rows, descriptor.output);
      return;
    }
    const intake = intakeOf(step);
    if (intake) {
      const taken = setup.variable('taken', 0);
      driver.run(js`${taken} += ${rows.count}`);
      counters[index].push(js`${intake}: ${taken}`);
    }
    if (step.kind === 'aggregate' && step.keys.length > 0)
      counters[index].push(js`Groups: ${produced[index]}`);
    generateStep(step, rows, contextOf(index, driver));
  }

  function contextOf(index: number, driver: Driver): StepContext {
    return {
      driver,
      isNeeded: (slot) => (lastUse.get(slot) ?? -1) > index,
      consume(next, output) {
        if (index === 0 && first?.kind === 'filter') divertToSieve(next, output);
        next.run(js`${produced[index]} += ${output.count}`);
        generateFrom(index + 1, next, output);
      },
      atEndOf: (unit, statement) => endings[unit].run(statement),
      report: (more) => counters[index].push(js`...${more}`),
      countDropped(rows) {
        if (index === 0 && dropped) driver.run(js`${dropped} += ${rows}`);
      },
    };
  }

  const sourceIn = (frame: Frame): Columns =>
    new Map(
      descriptor.source.map((shape, slot): [Slot, BatchColumn] => [
        slot,
        { ...shape, vector: js`source[${slot}]`, written: false, frame },
      ]),
    );
  const isMasked =
    first?.kind === 'filter' && filterSource(first, sourceIn({ kind: 'run' }), contextOf(0, push));
  if (!isMasked) {
    push.forEachBatch(js`start`, js`end`, (start, count) => {
      generateFrom(0, push, { count, columns: sourceIn({ kind: 'run', first: start }) });
    });
  }

  const name = module.names.fresh(`${DRIVER_PREFIX}Rows`);
  setup.nest(js`function* ${name}({ columns: source }, start, end, sieve)`, () =>
    setup.include(push),
  );
  setup.nest(js`function* endMorsel()`, () => setup.include(endings.morsel));
  setup.nest(js`function* finish()`, () => setup.include(endings.input));
  const report = list(counters.map((fields) => js`{ ${list(fields)} }`));
  const counts = list([
    js`counters: () => [${report}]`,
    js`dropped: () => ${dropped ?? js`undefined`}`,
  ]);
  setup.run(js`return { seat: ${module.seat()}, push: ${name}, endMorsel, finish, ${counts} }`);
  return module.source();
}

function generateStep(step: Step, rows: Rows, context: StepContext): void {
  switch (step.kind) {
    case 'filter':
      filter(step, rows, context);
      return;
    case 'project':
      project(step, rows, context);
      return;
    case 'probe':
      probe(step, rows, context);
      return;
    case 'unnest':
      unnest(step, rows, context);
      return;
    case 'aggregate':
      aggregate(step, rows, context);
      return;
  }
}

/** The counter of the rows that go into a step, if it has one. */
function intakeOf(step: Step): Code | undefined {
  if (step.kind === 'probe') return step.keys.length > 0 ? js`ProbeRows` : js`LeftChildRows`;
  return step.kind === 'aggregate' ? js`InputRows` : undefined;
}

/** Lets a scan run the filter alone, to learn which rows of its other columns it has to read. */
function divertToSieve(driver: Driver, { columns, count }: Rows): void {
  const frame = [...columns.values()].at(0)?.frame;
  if (frame?.kind !== 'indexed') return;
  driver.when(js`sieve`, () => {
    driver.run(js`sieve(${frame.indexes}, ${count})`);
    driver.run(js`yield`);
    driver.run(js`continue`);
  });
}

/** For each slot, the last step that reads it. The sink counts as a step after all others. */
function lastUses({ steps, output }: Descriptor): Map<Slot, number> {
  const lastUse = new Map<Slot, number>();
  for (const [index, terms] of [...steps.map(termsOf), output].entries()) {
    for (const slot of slotsRead(terms)) lastUse.set(slot, index);
  }
  return lastUse;
}

function yieldSelection(driver: Driver, rows: Rows, output: readonly Term[]): void {
  const indexesOf = (frame: Frame): Code => {
    if (frame.kind === 'indexed') return frame.indexes;
    const { first } = frame;
    if (!first) return rt.FIRST_ROWS;
    return driver.remember(frame, () =>
      driver.constant(
        'run',
        js`${rt.fillSequence}(${driver.indexes('run')}, ${first}, ${rows.count})`,
      ),
    );
  };
  const columns = materialize(driver, rows, output).map(
    ({ vector, frame }) => js`{ vector: ${vector}, indexes: ${indexesOf(frame)} }`,
  );
  driver.run(js`yield { rows: ${rows.count}, columns: [${list(columns)}] }`);
}
