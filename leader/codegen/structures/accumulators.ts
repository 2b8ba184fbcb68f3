import { defined } from '../../../shared/errors/assert.ts';
import { INTERVAL } from '../../../shared/types/sql-type.ts';
import type { Accumulator, AccumulatorKind } from '../../specialize/descriptor.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { checkExact } from '../values/call.ts';
import { less } from '../values/compare.ts';
import { typeLiteral } from '../values/constants.ts';
import { convert, type Scalar } from '../values/scalar.ts';
import { loadValue, storeValid, storeValue, type VectorRef } from '../values/storage.ts';
import { validBit } from '../values/value.ts';
import { newColumn } from './group-table.ts';

/** How one aggregate keeps its state: a column that starts as zero, or NULL, for each group. */
export interface AccumulatorCode {
  create(accumulator: Accumulator): Code;
  /** Takes in a non-NULL value. */
  add(code: Kernel, state: VectorRef, group: Code, value: Scalar): void;
  /** Whether `settle` must be called before the state reads as a vector of results. */
  settles(accumulator: Accumulator): boolean;
}

function sumWith(check: (code: Kernel, total: Scalar) => void): AccumulatorCode {
  return {
    create: newColumn,
    add(code, state, group, value) {
      const before = loadValue(code, { ...state, nullable: false }, group).parts;
      const parts = before.map((part, at) =>
        code.constant('total', js`${part} + ${value.parts[at]}`),
      );
      const total = { class: state.class, parts };
      check(code, total);
      storeValue(code, state, group, total);
    },
    settles: () => false,
  };
}

const plainSum = sumWith((code, { class: valueClass, parts: [months, days, micros] }) => {
  if (valueClass !== 'interval') return;
  const fits = js`(${months} | 0) === ${months} && (${days} | 0) === ${days} && Number.isSafeInteger(${micros})`;
  code.when(js`!${fits}`, () => code.run(js`${rt.failOutOfRange}(${typeLiteral(INTERVAL)})`));
});

const wideSum: AccumulatorCode = {
  create: ({ type, nullable }) =>
    js`new ${rt.WideSums}(${typeLiteral(defined(type, 'type of a sum'))}, ${nullable}, memory)`,
  add(code, state, group, { class: valueClass, parts }) {
    storeValid(code, state, group, js`1`);
    if (valueClass === 'int128') {
      code.run(js`${code.share(state.vector)}.addBigInt(${group}, ${parts[0]})`);
      return;
    }
    const limbs = code.parameter('limbs', js`${state.vector}.values`);
    if (valueClass === 'int64') {
      code.run(js`${rt.addLimbs}(${limbs}, ${group}, ${list(parts)})`);
      return;
    }
    const pending = code.parameter('pending', js`${state.vector}.pending`);
    const total = js`${pending}[${group}]`;
    code.when(js`Math.abs(${total} + ${parts[0]}) > ${Number.MAX_SAFE_INTEGER}`, () => {
      code.run(js`${rt.carryPending}(${limbs}, ${pending}, ${group})`);
    });
    code.run(js`${total} += ${parts[0]}`);
  },
  settles: () => true,
};

/** With a sign of 0 no value is better than another, so the first stays. */
function extreme(sign: -1 | 0 | 1): AccumulatorCode {
  return {
    create: (shape) =>
      shape.class === 'text' ? js`new ${rt.TextExtremes}(${sign}, memory)` : newColumn(shape),
    add(code, state, group, value) {
      if (state.class === 'text') {
        const [extremes, parts] = [code.share(state.vector), list(value.parts)];
        if (value.words) code.run(js`${extremes}.offerWords(${group}, ${parts}, ${value.words()})`);
        else code.run(js`${extremes}.offer(${group}, ${parts})`);
        return;
      }
      const best = loadValue(code, state, group);
      const empty = js`${validBit(best)} === 0`;
      const better = sign < 0 ? less(value, best) : less(best, value);
      code.when(sign === 0 ? empty : js`${empty} || ${better}`, () =>
        storeValue(code, state, group, value),
      );
    },
    settles: (shape) => shape.class === 'text',
  };
}

const last: AccumulatorCode = {
  ...extreme(0),
  add(code, state, group, value) {
    if (state.class !== 'text') storeValue(code, state, group, value);
    else code.run(js`${code.share(state.vector)}.replace(${group}, ${list(value.parts)})`);
  },
};

/** Limb by limb. */
function bitwise(combine: (left: Code, right: Code) => Code): AccumulatorCode {
  return {
    create: newColumn,
    add(code, state, group, value) {
      const before = loadValue(code, state, group);
      const parts = convert(value, state.class).parts.map(
        (part, at) => js`${validBit(before)} === 0 ? ${part} : ${combine(before.parts[at], part)}`,
      );
      storeValue(code, state, group, { class: state.class, parts });
    },
    settles: () => false,
  };
}

const collect: AccumulatorCode = {
  create: () => js`new ${rt.CollectedLists}(memory, room)`,
  add(code, state, group, { parts }) {
    code.run(js`${code.share(state.vector)}.append(${group}, ${list(parts)})`);
  },
  settles: () => true,
};

export const ACCUMULATORS: Readonly<Record<AccumulatorKind, AccumulatorCode>> = {
  count: {
    ...plainSum,
    add: (code, state, group) =>
      plainSum.add(code, state, group, { class: 'int32', parts: [js`1`] }),
  },
  plainSum,
  guessedSum: sumWith((code, total) => checkExact(code, total.parts[0])),
  wideSum,
  min: extreme(-1),
  max: extreme(1),
  first: extreme(0),
  last,
  bit_and: bitwise((a, b) => js`${a} & ${b}`),
  bit_or: bitwise((a, b) => js`${a} | ${b}`),
  bit_xor: bitwise((a, b) => js`${a} ^ ${b}`),
  collect,
};
