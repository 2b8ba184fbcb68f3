import { powerOfTen, rescale } from '../../../shared/types/decimal.ts';
import { clampRange, symmetricRange } from '../../../shared/types/range.ts';
import {
  isExact,
  isInteger,
  MAX_DECIMAL_PRECISION,
  scaleOf,
  type TypeKind,
} from '../../../shared/types/sql-type.ts';
import { isWide } from '../../../shared/types/value-class.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import {
  asBigInt,
  asNumber,
  bigintScalar,
  numberScalar,
  type Scalar,
} from '../../codegen/values/scalar.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { calling, truthScalar } from '../emitters.ts';
import { type Behaviour, rangeOf } from '../overloads.ts';
import { mapRange } from '../ranges.ts';

/** The largest power of ten that is a double. */
const MAX_EXACT_SCALE = 22;

/** One division of two exact doubles is correctly rounded. Adding zero gets rid of -0. */
export function scaledToDouble(code: Kernel, value: Scalar, scale: number): Scalar {
  if (scale === 0) return numberScalar(js`${asNumber(value)} + 0`);
  const general = js`${rt.decimalToDouble}(${asBigInt(value)}, ${scale})`;
  if (scale > MAX_EXACT_SCALE) return numberScalar(general);
  const digits = code.constant('digits', asNumber(value));
  const quotient = js`${digits} / ${Number(powerOfTen(scale))} + 0`;
  return numberScalar(
    isWide(value.class) ? js`Number.isSafeInteger(${digits}) ? ${quotient} : ${general}` : quotient,
  );
}

function emitRescale({ args: [value], result, wide }: CallSite): Scalar {
  const shift = result.scale - value.type.scale;
  const unit = powerOfTen(Math.abs(shift));
  if (shift === 0) return wide ? bigintScalar(asBigInt(value)) : value;
  if (wide) {
    const digits = asBigInt(value);
    return bigintScalar(
      shift > 0 ? js`${digits} * ${unit}` : js`${rt.divideRounded}(${digits}, ${unit})`,
    );
  }
  const digits = asNumber(value);
  return numberScalar(
    shift > 0
      ? js`${digits} * ${Number(unit)}`
      : js`${rt.roundedQuotient}(${digits}, ${Number(unit)})`,
  );
}

const exactToExact = {
  range: ([value], result) =>
    mapRange(rangeOf(value), (digits) => rescale(digits, scaleOf(result) - scaleOf(value.type))),
  mayGuess: true,
  emit: emitRescale,
} satisfies Behaviour;

const exactToFloat: Behaviour = {
  emit({ code, args: [value], result }) {
    const double = scaledToDouble(code, value, value.type.scale);
    return result.kind === 'real' ? numberScalar(js`Math.fround(${asNumber(double)})`) : double;
  },
};

const floatToInteger: Behaviour = {
  raises: true,
  mayGuess: true,
  emit({ args: [value], wide }) {
    const whole = js`${rt.floatToInteger}(${asNumber(value)})`;
    return wide ? bigintScalar(js`BigInt(${whole})`) : numberScalar(whole);
  },
};

const floatToDecimal: Behaviour = {
  raises: true,
  mayGuess: true,
  emit({ args: [value], result, wide }) {
    const routine = wide ? rt.floatToWideDecimal : rt.floatToDecimal;
    const digits = js`${routine}(${asNumber(value)}, ${result.scale}, ${value.type.kind === 'real'})`;
    return wide ? bigintScalar(digits) : numberScalar(digits);
  },
};

const toBoolean: Behaviour = {
  emit: ({ args: [value] }) => truthScalar(js`${asNumber(value)} !== 0`),
};
const doubleToReal: Behaviour = { raises: true, emit: calling(rt.narrowToReal) };
const realToDouble: Behaviour = { emit: ({ args: [value] }) => value };

/** A cast among the numeric types and BOOLEAN. */
export function numberCast(from: TypeKind, to: TypeKind): Behaviour {
  if (to === 'boolean') return toBoolean;
  if (isExact({ kind: from })) return isExact({ kind: to }) ? exactToExact : exactToFloat;
  if (isExact({ kind: to })) return isInteger({ kind: to }) ? floatToInteger : floatToDecimal;
  return to === 'real' ? doubleToReal : realToDouble;
}

const BEYOND_ALL_DECIMALS = powerOfTen(MAX_DECIMAL_PRECISION);

/** Lets `makeAlike` compare decimals whose common type would need more than 38 digits. */
export const SATURATE: ScalarFunction = {
  name: 'saturate',
  usage: 'saturate(x)',
  summary: 'The value at a larger scale, or one beyond all others if it does not fit.',
  canFail: false,
  bind: () => undefined,
  range: (args, result) =>
    clampRange(exactToExact.range(args, result), symmetricRange(BEYOND_ALL_DECIMALS)),
  mayGuess: true,
  emit(site) {
    if (!site.wide) return emitRescale(site);
    const [digits, limit] = [
      site.code.constant('digits', asBigInt(emitRescale(site))),
      BEYOND_ALL_DECIMALS,
    ];
    return bigintScalar(
      js`${digits} > ${limit} ? ${limit} : ${digits} < ${-limit} ? ${-limit} : ${digits}`,
    );
  },
};
