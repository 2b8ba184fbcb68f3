// Where a RANGE frame ends: at the order key, moved by the frame's offset.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { NANOSECONDS } from '../../shared/types/moments.ts';
import * as types from '../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../shared/types/widen.ts';
import { adoptType, castTo, isUntyped } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { cappedDecimal, isExactNumeric } from '../functions/type-rules.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';

/** With this much added, a key of 38 digits still fits in 128 bits. */
const MAX_EXACT_DISTANCE = 10n ** 37n;

type Sign = '+' | '-';

/** Both are of one type. */
interface Bound {
  readonly key: Expr;
  readonly edge: Expr;
}

/** Types the offset: a number for a number, an interval for a time, and either for a date. */
export function rangeDistance({ type }: Expr, given: Expr): Expr {
  const isTime = types.isMoment(type) || type.kind === 'time' || type.kind === 'interval';
  const distance = isUntyped(given) ? adoptType(given, isTime ? types.INTERVAL : type) : given;
  const fits = isTime
    ? distance.type.kind === 'interval' || (type.kind === 'date' && types.isInteger(distance.type))
    : types.isNumeric(type) && types.isNumeric(distance.type);
  if (fits) return distance;
  const [offset, key] = [distance.type, type].map(types.typeName);
  const message = `a RANGE offset of type ${offset} over a key of type ${key} is not supported`;
  throw new ShoalError('featureNotSupported', message);
}

export function rangeEdge(value: Expr, sign: Sign, distance: Expr): Bound {
  const moved = (key: Expr, by = distance) => ({ key, edge: bindCall(sign, [key, by]) });
  if (distance.type.kind !== 'interval') {
    const key =
      value.type.kind === 'date' ? bindCall('-', [value, literal(0n, types.DATE)]) : value;
    if (isExactNumeric(key.type) && isExactNumeric(distance.type))
      return exactly(key, sign, distance);
    return moved(castTo(key, types.DOUBLE), castTo(distance, types.DOUBLE));
  }
  switch (value.type.kind) {
    case 'date':
      return moved(castTo(value, types.TIMESTAMP));
    case 'time':
      // A time would go round the clock.
      return moved(bindCall('-', [value, literal(0n, types.TIME)]));
    case 'timestamp_ns': {
      // Adding an interval rounds to microseconds, so only the length of that move is taken.
      const nanoseconds = (moment: Expr): Expr => ({
        kind: 'cast',
        value: moment,
        type: NANOSECONDS,
      });
      const { key, edge } = moved(castTo(value, types.TIMESTAMP));
      return exactly(nanoseconds(value), '+', bindCall('-', [edge, key].map(nanoseconds)));
    }
    default:
      return moved(value);
  }
}

/** In one digit more than either has, even if that makes 39: only the window sees the result. */
function exactly(value: Expr, sign: Sign, distance: Expr): Bound {
  const scale = Math.max(types.scaleOf(value.type), types.scaleOf(distance.type));
  const digits = Math.max(wholeDigitsOf(value.type), wholeDigitsOf(distance.type));
  const operands = cappedDecimal(digits, scale);
  const type = types.decimal(operands.precision + 1, scale);
  const args = [value, distance].map((operand) => castTo(operand, operands));
  const [, length] = args;
  if (
    length.kind === 'literal' &&
    typeof length.value === 'bigint' &&
    length.value >= MAX_EXACT_DISTANCE
  ) {
    throw new ShoalError('numericValueOutOfRange', 'a RANGE offset can have at most 37 digits');
  }
  return { key: castTo(args[0], type), edge: { kind: 'call', name: sign, args, type } };
}
