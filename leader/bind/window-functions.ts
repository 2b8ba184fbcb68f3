import type { Frame, WindowCall } from '../../shared/task/window-spec.ts';
import { BIGINT, DOUBLE, isNumeric, type SqlType } from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { castTo, coerceTo, isUntyped, unify } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { compare, literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import { untypedLiteral } from './bind-literal.ts';

/** The window over which a function is called. */
export interface Over {
  readonly frame: Frame;
  readonly ignoreNulls: boolean;
  operand(expr: Expr): number;
  define(call: WindowCall, type: SqlType): Expr;
  /** An aggregate over the whole partition. */
  total(name: string, value: Expr): Expr;
}

interface WindowFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  readonly canIgnoreNulls?: boolean;
  /** Undefined if the arguments do not fit. */
  bind(args: readonly Expr[], over: Over): Expr | undefined;
}

type Ranking = 'row_number' | 'rank' | 'dense_rank' | 'percent_rank' | 'cume_dist';

function ranking(name: Ranking, type: SqlType): WindowFunction {
  return { arity: [0, 0], bind: (_, over) => over.define({ name }, type) };
}

/** A whole number. The sum of BIGINTs, for one, is a DECIMAL. */
function count(expr: Expr): Expr {
  return (expr.type.kind === 'decimal' && expr.type.scale === 0 ? castTo : coerceTo)(expr, BIGINT);
}

function shift(name: 'lag' | 'lead'): WindowFunction {
  return {
    arity: [1, 3],
    canIgnoreNulls: true,
    bind([given, distance = literal(1n, BIGINT), fallback = untypedLiteral(null)], over) {
      const alike = unify([given, fallback], name);
      const [value, otherwise] = alike.map(over.operand);
      const operands = { value, otherwise, distance: over.operand(count(distance)) };
      return over.define({ name, ...operands, ignoreNulls: over.ignoreNulls }, alike[0].type);
    },
  };
}

function valueInFrame(name: 'nth_value' | 'last_value', arity: number): WindowFunction {
  return {
    arity: [arity, arity],
    canIgnoreNulls: true,
    bind([value, place], { frame, ignoreNulls, operand, define }) {
      const operands = { value: operand(value), ...(place && { place: operand(count(place)) }) };
      return define({ name, ...operands, ignoreNulls, frame }, value.type);
    },
  };
}

const ntile: WindowFunction = {
  arity: [1, 1],
  bind: ([buckets], over) =>
    over.define({ name: 'ntile', buckets: over.operand(count(buckets)) }, BIGINT),
};

const ratioToReport: WindowFunction = {
  arity: [1, 1],
  bind([value], over) {
    if (!isNumeric(value.type) && !isUntyped(value)) return undefined;
    const total = castTo(over.total('sum', value), DOUBLE);
    const divisor = onlyIf(compare('<>', total, literal(0, DOUBLE)), total);
    return bindCall('/', [castTo(value, DOUBLE), divisor]);
  },
};

/** The functions that need OVER. Aggregates may have it too. */
export const WINDOW_FUNCTIONS: ReadonlyMap<string, WindowFunction> = new Map([
  ['row_number', ranking('row_number', BIGINT)],
  ['rank', ranking('rank', BIGINT)],
  ['dense_rank', ranking('dense_rank', BIGINT)],
  ['percent_rank', ranking('percent_rank', DOUBLE)],
  ['cume_dist', ranking('cume_dist', DOUBLE)],
  ['ntile', ntile],
  ['lag', shift('lag')],
  ['lead', shift('lead')],
  ['first_value', valueInFrame('nth_value', 1)],
  ['last_value', valueInFrame('last_value', 1)],
  ['nth_value', valueInFrame('nth_value', 2)],
  ['ratio_to_report', ratioToReport],
]);
