import { magnitude, rangeOfValues } from '../../../shared/types/range.ts';
import { decimal, MAX_DECIMAL_PRECISION } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, bigintScalar } from '../../codegen/values/scalar.ts';
import type { ArgumentFacts, CallSite } from '../definition.ts';
import { calling } from '../emitters.ts';
import { overloaded, rangeOf } from '../overloads.ts';
import { sharedType } from './arithmetic.ts';

const sizeOf = (value: ArgumentFacts) => magnitude(rangeOf(value));

function callingEither(narrow: Code, wide: Code) {
  return (site: CallSite) =>
    site.wide ? bigintScalar(js`${wide}(${list(site.args.map(asBigInt))})`) : calling(narrow)(site);
}

const gcd = overloaded(
  { name: 'gcd', usage: 'gcd(a, b)', summary: 'The greatest common divisor of two integers.' },
  [
    {
      takes: ['whole', 'whole'],
      gives: sharedType,
      range: (args) => rangeOfValues([0n, ...args.map(sizeOf)]),
      emit: callingEither(rt.commonDivisor, rt.wideCommonDivisor),
    },
  ],
);

const lcm = overloaded(
  { name: 'lcm', usage: 'lcm(a, b)', summary: 'Their least common multiple.' },
  [
    {
      takes: ['whole', 'whole'],
      gives: sharedType,
      range: ([a, b]) => rangeOfValues([0n, sizeOf(a) * sizeOf(b)]),
      mayGuess: true,
      emit: callingEither(rt.commonMultiple, rt.wideCommonMultiple),
    },
  ],
);

const factorial = overloaded(
  {
    name: 'factorial',
    usage: 'factorial(n)',
    summary: 'The product of 1 to `n`, for `n` up to 33.',
  },
  [
    {
      takes: ['whole'],
      gives: decimal(MAX_DECIMAL_PRECISION, 0),
      raises: true,
      emit: ({ args: [n] }) => bigintScalar(js`${rt.factorial}(${asNumber(n)})`),
    },
  ],
);

export const WHOLE_NUMBERS = [gcd, lcm, factorial];
