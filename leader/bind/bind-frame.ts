import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Frame, type FrameBound, WHOLE_PARTITION } from '../../shared/task/window-spec.ts';
import { MICROS_PER_DAY } from '../../shared/types/calendar.ts';
import { type Datum, isInterval } from '../../shared/types/datum.ts';
import { BIGINT, isNumeric } from '../../shared/types/sql-type.ts';
import type { AggregateUse } from '../functions/aggregates.ts';
import { castTo, coerceTo } from '../functions/coerce.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { placed, unsupported } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { rangeDistance, rangeEdge } from './range-edge.ts';
import type { Scope } from './scope.ts';

const UNBOUNDED: FrameBound = { by: 'unbounded' };
const PEERS: FrameBound = { by: 'groups', offset: 0 };

export function bindFrame(
  binder: Binder,
  { frame, offset }: ast.WindowSpec,
  order: AggregateUse['orderBy'],
  scope: Scope,
  operand: (expr: Expr) => number,
): Frame {
  if (!frame) return order.length > 0 ? { start: UNBOUNDED, end: PEERS } : WHOLE_PARTITION;
  const fault = findFault(frame, order.length);
  if (fault) throw new ShoalError('windowingError', fault, { offset });

  const { unit } = frame;
  const bindEdge = (edge: ast.FrameEdge): FrameBound => {
    if (edge.kind === 'currentRow') return unit === 'rows' ? { by: unit, offset: 0 } : PEERS;
    if (!('distance' in edge)) return UNBOUNDED;
    const follows = edge.kind === 'following';
    const given = binder.expression(edge.distance, scope);
    if (!isConstant(given))
      throw unsupported('a frame offset that is not a constant', edge.distance.offset);
    try {
      if (unit !== 'range') {
        const count = distanceOf(
          binder,
          (isNumeric(given.type) ? castTo : coerceTo)(given, BIGINT),
        );
        const rows = Math.min(Number(count), Number.MAX_SAFE_INTEGER);
        return { by: unit, offset: follows ? rows : 0 - rows };
      }
      const [{ expr, descending }] = order;
      const typed = rangeDistance(expr, given);
      const distance = literal(distanceOf(binder, typed), typed.type);
      const bound = rangeEdge(expr, follows === descending ? '-' : '+', distance);
      return { by: 'value', key: operand(bound.key), edge: operand(bound.edge) };
    } catch (error) {
      throw placed(error, edge.distance.offset);
    }
  };
  return { start: bindEdge(frame.start), end: bindEdge(frame.end) };
}

function findFault({ unit, start, end }: ast.FrameSpec, orderKeys: number): string | undefined {
  if (unit === 'groups' && orderKeys === 0) return 'a GROUPS frame needs an ORDER BY';
  if (unit === 'range' && ('distance' in start || 'distance' in end) && orderKeys !== 1) {
    return 'a RANGE frame with an offset needs exactly one ORDER BY key';
  }
  return undefined;
}

function distanceOf(binder: Binder, expr: Expr): Datum {
  const value = constantValue(binder, expr);
  if (value === null) {
    if (binder.parameters.arePending) return value;
    throw new ShoalError('nullValueNotAllowed', 'a frame offset must not be NULL');
  }
  const size = isInterval(value)
    ? (value.months * 30 + value.days) * MICROS_PER_DAY + value.micros
    : Number(value);
  if (size >= 0 && Number.isFinite(size)) return value;
  throw new ShoalError(
    'invalidPrecedingOrFollowingSize',
    'a frame offset must be finite and not negative',
  );
}
