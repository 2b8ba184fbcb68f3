// Each statistic is a formula over the count and the co-moments Sxy = Σ(x - mean x)(y - mean y).
// Those come from exact sums of values and products: see shared/runtime/scalar/comoments.ts.

import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { PRODUCT_PLACES, VALUE_PLACES } from '../../../shared/runtime/scalar/comoments.ts';
import {
  BIGINT,
  DOUBLE,
  decimal,
  INTEGER,
  isNumeric,
  scaleOf,
} from '../../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../../shared/types/widen.ts';
import { and, compare, literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf, onlyIf } from '../build-call.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { Heading } from '../overloads.ts';
import { bindCall } from '../registry.ts';
import { COMOMENT, DIGIT } from '../scalar/comoments.ts';
import { isExactNumeric } from '../type-rules.ts';
import { type AggregateFunction, type Define, ifPresent, unary } from './definition.ts';
import { average, sum } from './totals.ts';

/** Products of so many digits leave a DECIMAL(38) room for 10^8 of the largest. */
const MAX_EXACT_DIGITS = 15;

const ZERO = literal(0, DOUBLE);
const ONE = literal(1, DOUBLE);

const digitsOf = ({ type }: Expr) => wholeDigitsOf(type) + scaleOf(type);
const isShort = (value: Expr) => isExactNumeric(value.type) && digitsOf(value) <= MAX_EXACT_DIGITS;

/** Sums that add up to those of x, y and xy. */
function exactSums(x: Expr, y: Expr, define: Define): Expr[] {
  if (isShort(x) && isShort(y)) {
    const factors = [x, y].map((each) => castTo(each, decimal(digitsOf(each), scaleOf(each.type))));
    return [x, y, bindCall('*', factors)].map((each) => defined(sum(each, define), 'a sum'));
  }
  const digitSums = (places: number, factors: readonly Expr[]) =>
    Array.from({ length: places }, (_, place) => {
      const digit = callOf(DIGIT, [literal(BigInt(place), INTEGER), ...factors], DOUBLE);
      return define('sum', [digit], DOUBLE);
    });
  const [a, b] = [x, y].map((each) => castTo(each, DOUBLE));
  const ofX = digitSums(VALUE_PLACES, [a]);
  const ofY = x === y ? ofX : digitSums(VALUE_PLACES, [b]);
  return [...ofX, ...ofY, ...digitSums(PRODUCT_PLACES, [a, b])];
}

/** NULL over no rows. `x` and `y` are NULL in the same rows. */
function comoment(x: Expr, y: Expr, define: Define): Expr {
  const sums = exactSums(x, y, define);
  const moment = callOf(COMOMENT, [define('count', [x], BIGINT), ...sums], DOUBLE);
  // Squares that underflow could leave it just below zero.
  return x === y && !isShort(x) ? bindCall('abs', [moment]) : moment;
}

const minus = (a: Expr, b: Expr) => bindCall('-', [a, b]);
const times = (a: Expr, b: Expr) => bindCall('*', [a, b]);
const root = (value: Expr) => bindCall('sqrt', [value]);
const isPositive = (value: Expr) => compare('>', value, ZERO);

/** NULL unless the divisor is positive. */
function ratio(dividend: Expr, divisor: Expr): Expr {
  return onlyIf(isPositive(divisor), bindCall('/', [dividend, divisor]));
}

type Spread = (moment: Expr, count: Expr) => Expr;

const ofPopulation: Spread = ratio;
const ofSample: Spread = (moment, count) => ratio(moment, minus(count, ONE));

function spread(heading: Heading, formula: Spread): AggregateFunction {
  return unary(heading, (arg, define, { distinct }) => {
    const x = adoptType(arg, DOUBLE);
    if (!isNumeric(x.type)) return undefined;
    // Different values may have equal squares, which DISTINCT must not drop.
    const once: Define = (name, args, type) => define(name, [...args, x], type);
    const over = distinct ? once : define;
    return formula(comoment(x, x, over), castTo(over('count', [x], BIGINT), DOUBLE));
  });
}

/** Of the rows in which neither value is NULL. Each defines its calls only if it is used. */
interface Pairs {
  count(): Expr;
  mean(of: 'x' | 'y'): Expr;
  moment(a: 'x' | 'y', b: 'x' | 'y'): Expr;
}

function ofPairs(
  name: string,
  summary: string,
  formula: (pairs: Pairs) => Expr,
): AggregateFunction {
  return {
    name,
    usage: `${name}(y, x)`,
    summary,
    bind({ args, distinct }, define) {
      const typed = args.map((arg) => adoptType(arg, DOUBLE));
      if (typed.length !== 2 || !typed.every((arg) => isNumeric(arg.type))) return undefined;
      if (distinct) {
        throw new ShoalError('featureNotSupported', `DISTINCT in ${name} is not supported`);
      }
      const [y, x] = typed;
      const values = { x: ifPresent([y], x), y: ifPresent([x], y) };
      return formula({
        count: () => define('count', [values.x], BIGINT),
        mean: (of) => defined(average(values[of], define), 'a mean'),
        moment: (a, b) => comoment(values[a], values[b], define),
      });
    },
  };
}

const slope = ({ moment }: Pairs) => ratio(moment('x', 'y'), moment('x', 'x'));

function correlation({ moment }: Pairs): Expr {
  const [xx, yy] = [moment('x', 'x'), moment('y', 'y')];
  return ratio(moment('x', 'y'), root(times(xx, yy)));
}

function determination({ moment }: Pairs): Expr {
  const [xx, xy, yy] = [moment('x', 'x'), moment('x', 'y'), moment('y', 'y')];
  const branches = [{ when: and([isPositive(xx), compare('=', yy, ZERO)]), result: ONE }];
  return { kind: 'case', branches, otherwise: ratio(times(xy, xy), times(xx, yy)), type: DOUBLE };
}

export const STATISTICS: readonly AggregateFunction[] = [
  spread(
    {
      name: 'var_samp',
      aliases: ['variance'],
      usage: 'var_samp(x), variance(x)',
      summary: 'The variance of a sample. NULL for one value.',
    },
    ofSample,
  ),
  spread(
    { name: 'var_pop', usage: 'var_pop(x)', summary: 'The variance of a population.' },
    ofPopulation,
  ),
  spread(
    {
      name: 'stddev_samp',
      aliases: ['stddev'],
      usage: 'stddev_samp(x), stddev(x)',
      summary: 'The square root of `var_samp`.',
    },
    (moment, count) => root(ofSample(moment, count)),
  ),
  spread(
    { name: 'stddev_pop', usage: 'stddev_pop(x)', summary: 'The square root of `var_pop`.' },
    (moment, count) => root(ofPopulation(moment, count)),
  ),
  ofPairs(
    'covar_samp',
    'The covariance of a sample. Like all below, it uses the rows where neither is NULL.',
    ({ moment, count }) => ofSample(moment('x', 'y'), castTo(count(), DOUBLE)),
  ),
  ofPairs('covar_pop', 'The covariance of a population.', ({ moment, count }) =>
    ofPopulation(moment('x', 'y'), castTo(count(), DOUBLE)),
  ),
  ofPairs('corr', "Pearson's correlation. NULL if either is constant.", correlation),
  ofPairs('regr_slope', 'The slope of the least-squares line.', slope),
  ofPairs('regr_intercept', 'Its `y` where `x` is 0.', (pairs) =>
    minus(pairs.mean('y'), times(slope(pairs), pairs.mean('x'))),
  ),
  ofPairs('regr_r2', 'The share of the variance of `y` that it explains.', determination),
  ofPairs('regr_count', 'The number of pairs.', ({ count }) => count()),
  ofPairs('regr_avgx', 'The mean of `x`.', ({ mean }) => mean('x')),
  ofPairs('regr_avgy', 'The mean of `y`.', ({ mean }) => mean('y')),
  ofPairs('regr_sxx', 'The sum of squared deviations of `x`.', ({ moment }) => moment('x', 'x')),
  ofPairs('regr_syy', 'The sum of squared deviations of `y`.', ({ moment }) => moment('y', 'y')),
  ofPairs('regr_sxy', 'The sum of products of deviations.', ({ moment }) => moment('x', 'y')),
];
