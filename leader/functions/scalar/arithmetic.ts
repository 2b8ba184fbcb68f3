import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import {
  DOUBLE,
  isInteger,
  MAX_DECIMAL_PRECISION,
  REAL,
  type SqlType,
  scaleOf,
  typeName,
} from '../../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../../shared/types/widen.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, bigintScalar, numberScalar } from '../../codegen/values/scalar.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import type { CallSite } from '../definition.ts';
import { calling, exactly } from '../emitters.ts';
import { type Behaviour, type Implementation, overloaded, rangeOf } from '../overloads.ts';
import { negatedRange, productRange, quotientRange, remainderRange, sumRange } from '../ranges.ts';
import { cappedDecimal, commonType } from '../type-rules.ts';
import * as datetime from './datetime-arithmetic.ts';

export function sharedType([a, b]: readonly SqlType[]): SqlType {
  return defined(commonType(a, b), 'common type of two numbers');
}

function sumType(args: readonly SqlType[]): SqlType {
  const type = sharedType(args);
  return isInteger(type) ? type : cappedDecimal(wholeDigitsOf(type) + 1, scaleOf(type));
}

function productType([a, b]: readonly SqlType[]): SqlType {
  if (isInteger(a) && isInteger(b)) return sharedType([a, b]);
  const scale = scaleOf(a) + scaleOf(b);
  if (scale > MAX_DECIMAL_PRECISION) {
    const message = `${typeName(a)} * ${typeName(b)} has ${scale} decimal places, of at most ${MAX_DECIMAL_PRECISION}`;
    throw new ShoalError('numericValueOutOfRange', message, {
      hint: 'Cast an operand to a smaller scale, or to DOUBLE.',
    });
  }
  return cappedDecimal(wholeDigitsOf(a) + wholeDigitsOf(b), scale);
}

export function toOneScale(args: readonly Expr[]): Expr[] {
  const scale = Math.max(...args.map(({ type }) => scaleOf(type)));
  const scaled = (arg: Expr) => castTo(arg, cappedDecimal(wholeDigitsOf(arg.type), scale));
  return args.map((arg) => (scaleOf(arg.type) === scale ? arg : scaled(arg)));
}

const atOneScale: Implementation['bind'] = (args, call) => call(toOneScale(args));

/** A literal that is not 0 and makes no quotient larger than its dividend: not 0.5, nor -1. */
function hasSafeDivisor([, divisor]: readonly Expr[]): boolean {
  if (divisor.kind !== 'literal') return false;
  const value = Number(divisor.value);
  return value >= 1 || value < -1;
}

/** An operation on two REALs or two DOUBLEs. Rounding a double to a REAL result is exact enough. */
function onFloats(formula: (a: Code, b: Code) => Code): Implementation[] {
  return [REAL, DOUBLE].map((type) => ({
    takes: [type, type],
    gives: type,
    raises: true,
    emit({ args }) {
      const [a, b] = args.map(asNumber);
      const result = type === REAL ? js`Math.fround(${formula(a, b)})` : formula(a, b);
      return numberScalar(js`${rt.checkFloat}(${result}, ${a}, ${b})`);
    },
  }));
}

function onFloatDivision(formula: (a: Code, b: Code) => Code): Implementation[] {
  const overloads = onFloats((a, b) => formula(a, js`${rt.floatDivisor}(${a}, ${b})`));
  return overloads.map((overload) => ({ ...overload, isSafeOn: hasSafeDivisor }));
}

function checkDivisor({ code, args }: CallSite): void {
  code.when(js`${asNumber(args[1])} === 0`, () => code.run(js`${rt.failDivisionByZero}()`));
}

const add = (a: Code, b: Code) => js`${a} + ${b}`;
const subtract = (a: Code, b: Code) => js`${a} - ${b}`;
const multiply = (a: Code, b: Code) => js`${a} * ${b}`;
const negate = exactly((a) => js`-${a}`);

const plus = overloaded(
  {
    name: '+',
    usage: 'a + b',
    summary:
      'Adds numbers or intervals, days or a time to a date, or an interval to a date, time or timestamp.',
  },
  [
    {
      takes: ['exact', 'exact'],
      gives: sumType,
      bind: atOneScale,
      range: ([a, b]) => sumRange(rangeOf(a), rangeOf(b)),
      mayGuess: true,
      emit: exactly(add),
    },
    ...onFloats(add),
    ...datetime.ADDITION,
    ...(['exact', REAL, DOUBLE] as const).map((type) => ({
      takes: [type],
      rewrite: ([value]: readonly Expr[]) => value,
    })),
  ],
);

const minus = overloaded(
  {
    name: '-',
    usage: 'a - b, -a',
    summary:
      'Subtracts or negates. Two dates differ by days, and two times or timestamps by an interval.',
  },
  [
    {
      takes: ['exact', 'exact'],
      gives: sumType,
      bind: atOneScale,
      range: ([a, b]) => sumRange(rangeOf(a), negatedRange(rangeOf(b))),
      mayGuess: true,
      emit: exactly(subtract),
    },
    ...onFloats(subtract),
    {
      takes: ['exact'],
      gives: ([type]) => type,
      range: ([a]) => negatedRange(rangeOf(a)),
      emit: negate,
    },
    { takes: [REAL], gives: REAL, emit: negate },
    { takes: [DOUBLE], gives: DOUBLE, emit: negate },
    ...datetime.SUBTRACTION,
  ],
);

const times = overloaded(
  { name: '*', usage: 'a * b', summary: 'Multiplies numbers, or an interval and a number.' },
  [
    {
      takes: ['exact', 'exact'],
      gives: productType,
      range: ([a, b]) => productRange(rangeOf(a), rangeOf(b)),
      mayGuess: true,
      emit: exactly(multiply),
    },
    ...onFloats(multiply),
    ...datetime.MULTIPLICATION,
  ],
);

const wholeQuotient: Behaviour = {
  range: ([a, b]) => quotientRange(rangeOf(a), rangeOf(b)),
  raises: true,
  isSafeOn: hasSafeDivisor,
  emit(site) {
    checkDivisor(site);
    const [a, b] = site.args;
    return site.wide
      ? bigintScalar(js`${asBigInt(a)} / ${asBigInt(b)}`)
      : numberScalar(js`Math.trunc(${asNumber(a)} / ${asNumber(b)})`);
  },
};

const dividedBy = overloaded(
  {
    name: '/',
    usage: 'a / b',
    summary:
      'Divides a number or an interval. Integers give an integer, cut towards zero; decimals give DOUBLE.',
  },
  [
    {
      takes: ['exact', 'exact'],
      gives: sharedType,
      bind: (args, call) =>
        call(args.every(({ type }) => isInteger(type)) ? args : args.map((n) => castTo(n, DOUBLE))),
      ...wholeQuotient,
    },
    ...onFloatDivision((a, b) => js`${a} / ${b}`),
    ...datetime.DIVISION,
  ],
);

const div = overloaded(
  {
    name: 'div',
    usage: 'div(a, b)',
    summary: 'The quotient of integers or decimals, cut towards zero to a whole number.',
  },
  [
    {
      takes: ['exact', 'exact'],
      gives: ([a]) => cappedDecimal(wholeDigitsOf(a) + scaleOf(a), 0),
      bind: atOneScale,
      ...wholeQuotient,
    },
  ],
);

const remainder = overloaded(
  {
    name: '%',
    aliases: ['mod'],
    usage: 'a % b, mod(a, b)',
    summary: 'The remainder of a division, with the sign of `a`.',
  },
  [
    {
      takes: ['exact', 'exact'],
      gives: sharedType,
      bind: atOneScale,
      range: ([a, b]) => remainderRange(rangeOf(a), rangeOf(b)),
      raises: true,
      isSafeOn: hasSafeDivisor,
      emit(site) {
        checkDivisor(site);
        const [a, b] = site.args.map(site.wide ? asBigInt : asNumber);
        // On doubles, `%` is a library call and several times slower than this.
        return site.wide
          ? bigintScalar(js`${a} % ${b}`)
          : numberScalar(js`${a} - Math.trunc(${a} / ${b}) * ${b}`);
      },
    },
    ...onFloatDivision((a, b) => js`${a} % ${b}`),
  ],
);

const power = overloaded(
  {
    name: '^',
    aliases: ['power', 'pow'],
    usage: 'a ^ b, power(a, b), pow(a, b)',
    summary: '`a` to the power of `b`, as DOUBLE.',
  },
  [{ takes: [DOUBLE, DOUBLE], gives: DOUBLE, raises: true, emit: calling(rt.raiseToPower) }],
);

export const ARITHMETIC = [plus, minus, times, dividedBy, div, remainder, power];
