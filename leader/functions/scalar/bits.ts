// Operators on the bits of two's-complement integers. A BIGINT is worked on in its two limbs.

import { type Range, rangeOfType, signedRange } from '../../../shared/types/range.ts';
import { INTEGER } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { asNumber, convert, numberScalar, type Scalar } from '../../codegen/values/scalar.ts';
import type { CallSite } from '../definition.ts';
import { type Heading, overloaded, rangeOf } from '../overloads.ts';
import { mapRange, rangeBetween } from '../ranges.ts';
import { sharedType } from './arithmetic.ts';

const limbsOf = (value: Scalar) => convert(value, 'int64').parts;

function limbwise(formula: (...limbs: Code[]) => Code): (site: CallSite) => Scalar {
  return ({ args, result }) => {
    if (result.kind !== 'bigint') return numberScalar(formula(...args.map(asNumber)));
    const limbs = args.map(limbsOf);
    return { class: 'int64', parts: [0, 1].map((at) => formula(...limbs.map((each) => each[at]))) };
  };
}

/** No bit operation needs more bits than its operands have. */
function sameBits(ranges: readonly Range[]): Range {
  const sizes = ranges.flatMap(({ min, max }) => [min, max]).map((n) => (n < 0n ? ~n : n));
  const { min, max } = signedRange(Math.max(...sizes.map((size) => size.toString(2).length)) + 1);
  return { min: ranges.some((range) => range.min < 0n) ? min : 0n, max };
}

function bitwise(heading: Heading, formula: (a: Code, b: Code) => Code) {
  return overloaded(heading, [
    {
      takes: ['whole', 'whole'],
      gives: sharedType,
      range: (args) => sameBits(args.map(rangeOf)),
      emit: limbwise(formula),
    },
  ]);
}

const complement = overloaded({ name: '~', usage: '~a', summary: 'Every bit inverted.' }, [
  {
    takes: ['whole'],
    gives: ([type]) => type,
    range: ([value]) => mapRange(rangeOf(value), (n) => ~n),
    emit: limbwise((a) => js`~${a}`),
  },
]);

function emitShift({ args: [value, by], result }: CallSite, isLeft: boolean): Scalar {
  const [count] = limbsOf(by);
  if (result.kind === 'bigint') {
    const operands = list([...limbsOf(value), count]);
    const routines = isLeft
      ? [rt.lowShiftedLeft, rt.highShiftedLeft]
      : [rt.lowShiftedRight, rt.highShiftedRight];
    return { class: 'int64', parts: routines.map((routine) => js`${routine}(${operands})`) };
  }
  const shifted = isLeft ? js`${asNumber(value)} << ${count}` : js`${asNumber(value)} >> ${count}`;
  return numberScalar(result.kind === 'smallint' ? js`${shifted} << 16 >> 16` : shifted);
}

const shiftLeft = overloaded(
  {
    name: '<<',
    usage: 'a << n',
    summary:
      'Shifts left, losing the bits that leave the type. `n` counts modulo 32, or 64 for a BIGINT.',
  },
  [
    {
      takes: ['whole', 'whole'],
      gives: ([type]) => type,
      range: (_, result) => rangeOfType(result),
      emit: (site) => emitShift(site, true),
    },
  ],
);

const shiftRight = overloaded(
  { name: '>>', usage: 'a >> n', summary: 'Shifts right, keeping the sign.' },
  [
    {
      takes: ['whole', 'whole'],
      gives: ([type]) => type,
      range: ([value]) => sameBits([rangeOf(value)]),
      emit: (site) => emitShift(site, false),
    },
  ],
);

const bitCount = overloaded(
  { name: 'bit_count', usage: 'bit_count(a)', summary: 'How many bits are set.' },
  [
    {
      takes: ['whole'],
      gives: INTEGER,
      range: () => rangeBetween(0, 64),
      emit({ args: [value] }) {
        const [low, high] = limbsOf(value);
        const count = (bits: Code) => js`${rt.countSetBits}(${bits})`;
        if (value.type.kind === 'bigint') return numberScalar(js`${count(low)} + ${count(high)}`);
        return numberScalar(count(value.type.kind === 'smallint' ? js`${low} & 0xffff` : low));
      },
    },
  ],
);

export const BITS = [
  bitwise(
    { name: '&', usage: 'a & b', summary: 'The bits set in both integers.' },
    (a, b) => js`${a} & ${b}`,
  ),
  bitwise(
    { name: '|', usage: 'a | b', summary: 'The bits set in either.' },
    (a, b) => js`${a} | ${b}`,
  ),
  bitwise(
    {
      name: '#',
      aliases: ['xor'],
      usage: 'a # b, xor(a, b)',
      summary: 'The bits set in just one.',
    },
    (a, b) => js`${a} ^ ${b}`,
  ),
  complement,
  shiftLeft,
  shiftRight,
  bitCount,
];
