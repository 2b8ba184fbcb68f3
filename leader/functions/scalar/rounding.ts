import { powerOfTen } from '../../../shared/types/decimal.ts';
import { type Range, unionRange } from '../../../shared/types/range.ts';
import { DOUBLE, isInteger, REAL, type SqlType, scaleOf } from '../../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../../shared/types/widen.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, bigintScalar, numberScalar } from '../../codegen/values/scalar.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import { calling, spread } from '../emitters.ts';
import { type Implementation, overloaded, rangeOf } from '../overloads.ts';
import { mapRange, rangeBetween } from '../ranges.ts';
import { cappedDecimal } from '../type-rules.ts';

/** Rounding may carry into one more whole digit. */
function roundedType(type: SqlType, scale: number): SqlType {
  return isInteger(type) ? type : cappedDecimal(wholeDigitsOf(type) + 1, scale);
}

/** The overloads that take a float to a whole number of the same type. */
function onFloats(toWhole: Code): Implementation[] {
  return [REAL, DOUBLE].map((type) => ({ takes: [type], gives: type, emit: calling(toWhole) }));
}

/** `toWhole` rounds a quotient in doubles; `offset` makes BigInt's truncating division do the same. */
function onExact(toWhole: Code, offset: (value: Code, most: bigint) => Code): Implementation {
  return {
    takes: ['exact'],
    gives: ([type]) => roundedType(type, 0),
    bind: (args, call) => (scaleOf(args[0].type) === 0 ? args[0] : call(args)),
    range([value]) {
      const { min, max } = mapRange(rangeOf(value), (n) => n / powerOfTen(scaleOf(value.type)));
      return { min: min - 1n, max: max + 1n };
    },
    emit({ args: [value], code, wide }) {
      const unit = powerOfTen(value.type.scale);
      if (!wide) return numberScalar(js`${toWhole}(${asNumber(value)} / ${Number(unit)})`);
      const digits = code.constant('digits', asBigInt(value));
      return bigintScalar(js`${offset(digits, unit - 1n)} / ${unit}`);
    },
  };
}

interface PlaceRoutines {
  readonly narrow: Code;
  readonly wide: Code;
  readonly float: Code;
}

/** The overloads that keep so many decimal places, or make so many whole digits zero. */
function toPlaces(routines: PlaceRoutines, bound: (range: Range) => Range): Implementation[] {
  const exact: Implementation = {
    takes: ['exact', 'whole'],
    gives: ([type]) => roundedType(type, scaleOf(type)),
    bind(args, call) {
      const { type } = args[0];
      const scale = Math.min(Math.max(writtenPlaces(args[1]), 0), scaleOf(type));
      return castTo(call(args), roundedType(type, scale));
    },
    range: ([value]) => unionRange(bound(rangeOf(value)), rangeBetween(0, 0)),
    mayGuess: true,
    emit({ args: [value, places], wide }) {
      const dropped = js`${value.type.scale} - ${asNumber(places)}`;
      return wide
        ? bigintScalar(js`${routines.wide}(${asBigInt(value)}, ${dropped})`)
        : numberScalar(js`${routines.narrow}(${asNumber(value)}, ${dropped})`);
    },
  };
  const floats = [REAL, DOUBLE].map(
    (type): Implementation => ({
      takes: [type, 'whole'],
      gives: type,
      raises: true,
      isSafeOn: ([, places]) => places.kind === 'literal' && Number(places.value) >= 0,
      emit({ args }) {
        const rounded = js`${routines.float}(${spread(args)})`;
        const result = type === REAL ? js`Math.fround(${rounded})` : rounded;
        return numberScalar(js`${rt.checkFloat}(${result}, ${spread(args)})`);
      },
    }),
  );
  return [exact, ...floats];
}

/** Only a number in the query's text sets the scale: a type cannot depend on a parameter's value. */
function writtenPlaces(places: Expr): number {
  const isWritten = places.kind === 'literal' && places.parameter === undefined;
  return isWritten ? Number(places.value) : Number.POSITIVE_INFINITY;
}

const round = overloaded(
  {
    name: 'round',
    usage: 'round(x), round(x, places)',
    summary:
      'The nearest value with so many decimal places. Halves go away from zero, but to even in `round(x)` of a float.',
  },
  [
    { takes: ['exact'], rewrite: ([value]) => castTo(value, roundedType(value.type, 0)) },
    ...onFloats(rt.roundHalfEven),
    // Rounding at most doubles a value, as from 5 to 10.
    ...toPlaces(
      { narrow: rt.roundDigits, wide: rt.roundWideDigits, float: rt.roundPlaces },
      (range) => mapRange(range, (value) => value * 2n),
    ),
  ],
);

const trunc = overloaded(
  {
    name: 'trunc',
    usage: 'trunc(x), trunc(x, places)',
    summary: 'Cuts off the digits after so many decimal places.',
  },
  [
    onExact(js`Math.trunc`, (value) => value),
    ...onFloats(js`Math.trunc`),
    ...toPlaces(
      { narrow: rt.truncateDigits, wide: rt.truncateWideDigits, float: rt.truncatePlaces },
      (range) => range,
    ),
  ],
);

const floor = overloaded(
  { name: 'floor', usage: 'floor(x)', summary: 'The largest whole number that is not above `x`.' },
  [
    onExact(js`Math.floor`, (value, most) => js`${value} < 0n ? ${value} - ${most} : ${value}`),
    ...onFloats(js`Math.floor`),
  ],
);

const ceil = overloaded(
  {
    name: 'ceil',
    aliases: ['ceiling'],
    usage: 'ceil(x), ceiling(x)',
    summary: 'The smallest whole number that is not below `x`.',
  },
  [
    onExact(js`Math.ceil`, (value, most) => js`${value} > 0n ? ${value} + ${most} : ${value}`),
    ...onFloats(js`Math.ceil`),
  ],
);

export const ROUNDING = [round, trunc, floor, ceil];
