import { END } from '../../../shared/types/nested-tags.ts';
import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import type { UnnestStep } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { type BatchColumn, type Frame, type Rows, rowAt } from '../tuples/rows.ts';
import { Survivors } from '../tuples/survivors.ts';
import { evaluate } from '../values/evaluate.ts';
import { asText } from '../values/scalar.ts';
import { storeValue } from '../values/storage.ts';
import { validBit } from '../values/value.ts';
import type { StepContext } from './operator.ts';

/** The cursor holds the input's position, the elements passed, and then an offset for each list. */
const FIRST_OFFSET = 2;

/** Repeats rows for the elements of their lists. One batch in may make many out, so it resumes. */
export function unnest(step: UnnestStep, input: Rows, context: StepContext): void {
  const { driver } = context;
  const survivors = new Survivors(driver, input.columns, context.isNeeded);
  const frame: Frame = { kind: 'run' };
  const places = (nullable: boolean) => ({
    ...driver.scratch({ class: 'int32', nullable }),
    frame,
  });
  const ordinals = places(false);
  const offsets = step.lists.map(() => places(true));
  const columns = new Map(survivors.columns).set(step.ordinal, ordinals);
  for (const [at, { offset }] of step.lists.entries()) columns.set(offset, offsets[at]);
  const size = FIRST_OFFSET + step.lists.length;
  const cursor = driver.module.setup.constant('cursor', js`new Int32Array(${size})`);
  const [position, passed] = [js`${cursor}[0]`, js`${cursor}[1]`];

  function emitElements(code: Kernel, emitted: Code, pause: Code): void {
    const row = rowAt(code, input.columns, code.constant('position', position));
    const lists = step.lists.map(({ list }, at) => {
      const value = evaluate(list, row);
      return {
        ...asText(value),
        valid: validBit(value),
        offset: js`${cursor}[${FIRST_OFFSET + at}]`,
      };
    });
    const store = (column: BatchColumn, value: Code, valid?: Code) =>
      storeValue(code, column, emitted, { class: 'int32', parts: [value], valid });

    code.when(js`${passed} === 0`, () => code.run(js`${cursor}.fill(1, ${FIRST_OFFSET})`));
    code.nest(js`for (;;)`, () => {
      const present = lists.map(({ bytes, start, valid, offset }) =>
        code.constant('present', js`${valid} && ${bytes}[${start} + ${offset}] !== ${END} ? 1 : 0`),
      );
      code.when(js`${present.reduce((a, b) => js`${a} | ${b}`)} === 0`, () => code.run(js`break`));
      code.when(js`${emitted} === ${BATCH_ROWS}`, () => code.run(pause));
      survivors.put(row, emitted);
      store(ordinals, js`++${passed}`);
      for (const [at, { bytes, start, offset }] of lists.entries()) {
        store(offsets[at], offset, present[at]);
        const next = js`${rt.skipItem}(${bytes}, ${start} + ${offset}) - ${start}`;
        code.when(present[at], () => code.assign(offset, next));
      }
      code.run(js`${emitted}++`);
    });
    code.assign(passed, 0);
  }

  driver.run(js`${cursor}.fill(0)`);
  driver.nest(js`while (${position} < ${input.count})`, () => {
    const count = driver.count('unnest', (code) => {
      code.share(cursor);
      const emitted = code.variable('emitted', 0);
      const end = code.rows(input.count);
      code.breakable((pause) => {
        code.nest(js`for (; ${position} < ${end}; ${position}++)`, () =>
          emitElements(code, emitted, pause),
        );
      });
      return emitted;
    });
    driver.when(js`${count} > 0`, () => context.consume(driver, { count, columns }));
    driver.when(js`${position} < ${input.count}`, () => driver.run(js`yield`));
  });
}
