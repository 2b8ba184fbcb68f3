import { magnitude, rangeOfValues } from '../../../shared/types/range.ts';
import { DOUBLE, INTEGER, REAL } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import { calling, exactly } from '../emitters.ts';
import { overloaded, rangeOf } from '../overloads.ts';
import { rangeBetween } from '../ranges.ts';

const abs = overloaded({ name: 'abs', usage: 'abs(x)', summary: 'The absolute value.' }, [
  {
    takes: ['exact'],
    gives: ([type]) => type,
    range: ([value]) => rangeOfValues([0n, magnitude(rangeOf(value))]),
    emit: (site) =>
      (site.wide ? exactly((n) => js`${n} < 0n ? -${n} : ${n}`) : calling(js`Math.abs`))(site),
  },
  { takes: [REAL], gives: REAL, emit: calling(js`Math.abs`) },
  { takes: [DOUBLE], gives: DOUBLE, emit: calling(js`Math.abs`) },
]);

const sign = overloaded({ name: 'sign', usage: 'sign(x)', summary: '-1, 0 or 1.' }, [
  {
    takes: ['exact'],
    gives: INTEGER,
    range: () => rangeBetween(-1, 1),
    emit: calling(js`Math.sign`),
  },
  {
    takes: [DOUBLE],
    gives: DOUBLE,
    emit: ({ args: [value] }) => numberScalar(js`Math.sign(${asNumber(value)}) || 0`),
  },
]);

const sqrt = overloaded({ name: 'sqrt', usage: 'sqrt(x)', summary: 'The square root.' }, [
  { takes: [DOUBLE], gives: DOUBLE, raises: true, emit: calling(rt.squareRoot) },
]);

const ln = overloaded({ name: 'ln', usage: 'ln(x)', summary: 'The natural logarithm.' }, [
  { takes: [DOUBLE], gives: DOUBLE, raises: true, emit: calling(rt.naturalLogarithm) },
]);

const exp = overloaded({ name: 'exp', usage: 'exp(x)', summary: 'e to the power of `x`.' }, [
  {
    takes: [DOUBLE],
    gives: DOUBLE,
    raises: true,
    emit({ args }) {
      const value = asNumber(args[0]);
      return numberScalar(js`${rt.checkFloat}(Math.exp(${value}), ${value}, ${value})`);
    },
  },
]);

const random = overloaded(
  {
    name: 'random',
    usage: 'random()',
    summary: 'A DOUBLE from 0 up to 1, new for each row. Not for secrets.',
    volatile: true,
  },
  [{ takes: [], gives: DOUBLE, emit: calling(js`Math.random`) }],
);

export const MATH = [abs, sign, sqrt, ln, exp, random];
