import { magnitude, rangeOfValues } from '../../../shared/types/range.ts';
import { DOUBLE, INTEGER, REAL } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import { calling, exactly } from '../emitters.ts';
import { type Implementation, overloaded, rangeOf } from '../overloads.ts';
import { rangeBetween } from '../ranges.ts';
import { toOneScale } from './arithmetic.ts';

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

const bucketing = {
  gives: INTEGER,
  raises: true,
  range: ([, , , count]) => rangeOfValues([0n, rangeOf(count).max + 1n]),
  emit: calling(rt.widthBucket),
} satisfies Partial<Implementation>;

const widthBucket = overloaded(
  {
    name: 'width_bucket',
    usage: 'width_bucket(x, from, to, count)',
    summary:
      'Which of `count` equal buckets holds `x`, from 1; 0 before them, and `count + 1` after.',
  },
  [
    {
      takes: ['exact', 'exact', 'exact', 'whole'],
      // Unscaled digits are whole, so a value on an edge is not rounded into the bucket before.
      bind: (args, call) => call([...toOneScale(args.slice(0, 3)), args[3]]),
      ...bucketing,
    },
    { takes: [DOUBLE, DOUBLE, DOUBLE, 'whole'], ...bucketing },
  ],
);

const random = overloaded(
  {
    name: 'random',
    usage: 'random()',
    summary: 'A DOUBLE from 0 up to 1, new for each row. Not for secrets.',
    volatile: true,
  },
  [{ takes: [], gives: DOUBLE, emit: calling(js`Math.random`) }],
);

export const MATH = [abs, sign, widthBucket, random];
