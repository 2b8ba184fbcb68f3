import { defined } from '../../../shared/errors/assert.ts';
import { clampRange, containsRange, rangeOfType, SAFE_RANGE } from '../../../shared/types/range.ts';
import {
  INTEGER,
  isExact,
  isInteger,
  isMoment,
  isNumeric,
  type SqlType,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, convert } from '../../codegen/values/scalar.ts';
import { assignValue, declareValue, pin, type Value } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo, isUntyped } from '../coerce.ts';
import { type CallSite, type CompiledType, holds, type ScalarFunction } from '../definition.ts';
import { resultClass, spread } from '../emitters.ts';
import { forgivingZonedCast } from '../session-zone.ts';
import { CAST } from './cast.ts';

/** A cast that gives NULL where it would fail. The errors of `value` itself are still raised. */
export function tryCast(value: Expr, type: SqlType): Expr {
  const operand = isUntyped(value) ? castTo(value, VARCHAR) : value;
  const cast = castTo(operand, type);
  if (cast === operand) return cast;
  if (cast.kind !== 'cast') return forgivingZonedCast(cast);
  if (!holds(CAST.canFail, [operand.type], type)) return cast;
  // Compiled code does not know a precision, so it comes as an argument.
  const precision = type.kind === 'decimal' ? [literal(BigInt(type.precision), INTEGER)] : [];
  return { kind: 'call', name: TRY_CAST.name, args: [cast.value, ...precision], type };
}

function screenFor(result: CompiledType): Code | undefined {
  if (isNumeric(result)) return isInteger(result) ? rt.mayBeInteger : rt.mayBeNumber;
  if (isMoment(result)) return rt.mayBeMoment;
  if (result.kind === 'boolean') return rt.mayBeBoolean;
  return result.kind === 'uuid' ? rt.mayBeUuid : undefined;
}

/** Whether the result's type holds `value`. A double past 2^53 passes, to miss as a guess. */
function fits({ code, args, result, wide }: CallSite, value: Code): Code {
  if (!isExact(result)) return js`true`;
  if (result.kind === 'decimal') {
    const digits = asNumber(args[1]);
    const limit = wide ? js`10n ** BigInt(${digits})` : js`${rt.tenTo}(${digits})`;
    const bound = args[1].constant ? code.once('limit', limit) : limit;
    const within = js`${value} < ${bound} && ${value} > -${bound}`;
    return wide ? within : js`${within} || ${bound} > ${Number.MAX_SAFE_INTEGER}`;
  }
  const range = defined(rangeOfType({ kind: result.kind } as SqlType), 'range of an exact type');
  if (wide) return js`${value} >= ${range.min} && ${value} <= ${range.max}`;
  if (containsRange(range, SAFE_RANGE)) return js`true`;
  return js`${value} >= ${Number(range.min)} && ${value} <= ${Number(range.max)}`;
}

function emitTryCast(site: CallSite): Value {
  const { code } = site;
  const [operand] = site.args;
  const outcome = declareValue(code, { class: resultClass(site), nullable: true });
  const screen = operand.type.kind === 'varchar' ? screenFor(site.result) : undefined;
  code.when(screen ? js`${screen}(${spread([operand])})` : js`true`, () => {
    code.nest(js`try`, () => {
      const cast = defined(CAST.emit?.({ ...site, args: [operand] }), 'code for a cast');
      const value = pin(code, convert({ class: cast.class, parts: cast.parts }, outcome.class));
      code.when(fits(site, value.parts[0]), () => assignValue(code, outcome, value));
    });
    code.nest(js`catch (error)`, () => code.run(js`${rt.forgiveBadValue}(error)`));
  });
  return outcome;
}

export const TRY_CAST: ScalarFunction = {
  name: 'try_cast',
  usage: 'TRY_CAST(x AS type)',
  summary: 'The value in another type, or NULL if it has none there.',
  canFail: false,
  givesNull: true,
  bind: () => undefined,
  range([value], result) {
    const [limits, range] = [rangeOfType(result), CAST.range?.([value], result)];
    return limits && range ? clampRange(range, limits) : limits;
  },
  mayGuess: ([from], result) => holds(CAST.mayGuess, [from], result),
  emit: emitTryCast,
};
