// Logarithms, trigonometry and other functions of a DOUBLE.

import { BOOLEAN, DOUBLE } from '../../../shared/types/sql-type.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import { calling, truthScalar } from '../emitters.ts';
import { type Implementation, overloaded } from '../overloads.ts';

type Formula = (x: Code) => Code;

function total(formula: Formula): Implementation {
  return {
    takes: [DOUBLE],
    gives: DOUBLE,
    emit: ({ args: [x] }) => numberScalar(formula(asNumber(x))),
  };
}

function partial(formula: Formula): Implementation {
  return { ...total(formula), raises: true };
}

/** For a routine that gives NaN outside its domain. */
function bounded(routine: Code): Implementation {
  return partial((x) => js`${rt.checkDomain}(${routine}(${x}), ${x})`);
}

function logarithm(routine: Code): Implementation {
  return partial((x) => js`${routine}(${rt.logarithmArgument}(${x}))`);
}

function test(formula: Formula): Implementation {
  return {
    takes: [DOUBLE],
    gives: BOOLEAN,
    emit: ({ args: [x] }) => truthScalar(formula(asNumber(x))),
  };
}

function ofX(name: string, summary: string, only: Implementation, aliases: string[] = []) {
  const usage = [name, ...aliases].map((each) => `${each}(x)`).join(', ');
  return overloaded({ name, aliases, usage, summary }, [only]);
}

const RADIANS_PER_DEGREE = Math.PI / 180;

const log = overloaded(
  { name: 'log', usage: 'log(x), log(base, x)', summary: 'The logarithm, by default to base 10.' },
  [
    logarithm(js`Math.log10`),
    { takes: [DOUBLE, DOUBLE], gives: DOUBLE, raises: true, emit: calling(rt.logarithmToBase) },
  ],
);

export const POWERS = [
  ofX(
    'sqrt',
    'The square root.',
    partial((x) => js`${rt.squareRoot}(${x})`),
  ),
  ofX(
    'cbrt',
    'The cube root.',
    total((x) => js`Math.cbrt(${x})`),
  ),
  ofX(
    'exp',
    'e to the power of `x`.',
    partial((x) => js`${rt.checkFloat}(Math.exp(${x}), ${x}, 0)`),
    ['dexp'],
  ),
  ofX('ln', 'The natural logarithm.', logarithm(js`Math.log`), ['dlog1']),
  log,
  ofX('log10', 'The logarithm to base 10.', logarithm(js`Math.log10`), ['dlog10']),
  ofX('log2', 'The logarithm to base 2.', logarithm(js`Math.log2`)),
];

export const FLOAT_TESTS = [
  ofX(
    'isnan',
    'Whether it is NaN.',
    test((x) => js`Number.isNaN(${x})`),
  ),
  ofX(
    'isinf',
    'Whether it is infinite.',
    test((x) => js`Math.abs(${x}) === Infinity`),
  ),
  ofX(
    'isfinite',
    'Whether it is neither.',
    test((x) => js`Number.isFinite(${x})`),
  ),
];

export const TRIGONOMETRY = [
  overloaded({ name: 'pi', usage: 'pi()', summary: 'π.' }, [
    { takes: [], rewrite: () => literal(Math.PI, DOUBLE) },
  ]),
  ofX(
    'degrees',
    'Radians as degrees.',
    partial((x) => js`${rt.checkFloat}(${x} / ${RADIANS_PER_DEGREE}, ${x}, 0)`),
  ),
  ofX(
    'radians',
    'Degrees as radians.',
    total((x) => js`${x} * ${RADIANS_PER_DEGREE}`),
  ),
  ofX('sin', 'The sine. All angles are in radians.', bounded(js`Math.sin`)),
  ofX('cos', 'The cosine.', bounded(js`Math.cos`)),
  ofX('tan', 'The tangent.', bounded(js`Math.tan`)),
  ofX(
    'cot',
    'The cotangent.',
    partial((x) => js`${rt.checkDomain}(1 / Math.tan(${x}), ${x})`),
  ),
  ofX('asin', 'The inverse sine.', bounded(js`Math.asin`)),
  ofX('acos', 'The inverse cosine.', bounded(js`Math.acos`)),
  ofX(
    'atan',
    'The inverse tangent.',
    total((x) => js`Math.atan(${x})`),
  ),
  overloaded(
    { name: 'atan2', usage: 'atan2(y, x)', summary: 'The angle of the point (`x`, `y`).' },
    [{ takes: [DOUBLE, DOUBLE], gives: DOUBLE, emit: calling(js`Math.atan2`) }],
  ),
  ofX(
    'sinh',
    'The hyperbolic sine.',
    total((x) => js`Math.sinh(${x})`),
  ),
  ofX(
    'cosh',
    'The hyperbolic cosine.',
    total((x) => js`Math.cosh(${x})`),
  ),
  ofX(
    'tanh',
    'The hyperbolic tangent.',
    total((x) => js`Math.tanh(${x})`),
  ),
  ofX(
    'asinh',
    'The inverse hyperbolic sine.',
    total((x) => js`Math.asinh(${x})`),
  ),
  ofX('acosh', 'The inverse hyperbolic cosine.', bounded(js`Math.acosh`)),
  ofX('atanh', 'The inverse hyperbolic tangent.', bounded(js`Math.atanh`)),
];
