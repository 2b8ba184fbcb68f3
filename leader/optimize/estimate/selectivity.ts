import type { ColumnId, Expr, ExprOf } from '../../plan/expr.ts';
import {
  asNumber,
  type ColumnEstimate,
  type ColumnLookup,
  estimateExpr,
  sharedDomain,
} from './column-estimate.ts';
import { roundToPowerOfTwo, shareOfValue } from './value-share.ts';

const OF_INEQUALITY = 1 / 3;
/** Of a pattern, or another test that statistics say nothing about. */
const OF_FUNCTION = 1 / 16;
const LEAST_UNEQUAL = 1 / 1024;

/** The fraction of rows that pass all the conjuncts. */
export function selectivity(conjuncts: readonly Expr[], lookup: ColumnLookup): number {
  return testsOf(conjuncts).reduce((all, test) => all * selectivityOfTest(test, lookup), 1);
}

/** Groups the bounds on one column, and the lists of its values: they are anything but independent. */
export function testsOf(conjuncts: readonly Expr[]): Expr[][] {
  const tests = new Map<ColumnId | string | Expr, Expr[]>();
  for (const conjunct of conjuncts) {
    const listed = listedColumn(conjunct);
    const key = listed === undefined ? (boundOf(conjunct)?.column ?? conjunct) : `list ${listed}`;
    tests.set(key, [...(tests.get(key) ?? []), conjunct]);
  }
  return [...tests.values()];
}

/** For one of the groups that `testsOf` makes. */
export function selectivityOfTest(test: readonly Expr[], lookup: ColumnLookup): number {
  const bounds = test.flatMap((conjunct) => boundOf(conjunct) ?? []);
  if (bounds.length > 0) return ofRange(bounds, lookup(bounds[0].column));
  return Math.min(...test.map((conjunct) => ofCondition(conjunct, lookup)));
}

/** The column, if the condition is that it has one of some values. */
function listedColumn(expr: Expr): ColumnId | undefined {
  if (expr.kind === 'or') {
    const [first, ...others] = expr.args.map(listedColumn);
    return others.every((other) => other === first) ? first : undefined;
  }
  const isEquality = expr.kind === 'compare' && expr.op === '=' && expr.right.kind === 'literal';
  const value = isEquality ? expr.left : expr.kind === 'in' ? expr.value : undefined;
  return value?.kind === 'column' ? value.id : undefined;
}

interface Bound {
  readonly column: ColumnId;
  readonly isLower: boolean;
  readonly value: number | undefined;
}

function boundOf(expr: Expr): Bound | undefined {
  if (expr.kind !== 'compare' || expr.left.kind !== 'column' || expr.right.kind !== 'literal') {
    return undefined;
  }
  const isLower = expr.op === '>' || expr.op === '>=';
  if (!isLower && expr.op !== '<' && expr.op !== '<=') return undefined;
  return { column: expr.left.id, isLower, value: asNumber(expr.right.value) };
}

/** Rounded to a power of two, so that a slightly different literal gives the same plan. */
function ofRange(bounds: readonly Bound[], { min, max, domain, scan }: ColumnEstimate): number {
  // A threshold on a computed value, as in HAVING, is there to pick out the exceptions.
  if (!scan) return OF_FUNCTION;
  if (min === undefined || max === undefined || max <= min) return OF_INEQUALITY ** bounds.length;
  let [from, to] = [min, max];
  for (const { isLower, value } of bounds) {
    if (isLower) from = Math.max(from, value ?? from);
    else to = Math.min(to, value ?? to);
  }
  const fraction = Math.min(1, Math.max(0, to - from) / (max - min) + 1 / domain);
  return roundToPowerOfTwo(fraction);
}

function ofCondition(expr: Expr, lookup: ColumnLookup): number {
  switch (expr.kind) {
    case 'and':
      return selectivity(expr.args, lookup);
    case 'or':
      return 1 - expr.args.reduce((none, arg) => none * (1 - selectivity([arg], lookup)), 1);
    case 'not':
      return Math.max(OF_FUNCTION, 1 - selectivity([expr.value], lookup));
    case 'compare':
      return ofComparison(expr, lookup);
    case 'in': {
      const column = estimateExpr(expr.value, lookup);
      return Math.min(
        1,
        expr.list.reduce<number>((sum, value) => sum + shareOfValue(column, value), 0),
      );
    }
    case 'column':
      return lookup(expr.id).commonValues ? shareOfValue(lookup(expr.id), 1n) : 1 / 2;
    case 'isNull':
      return Math.max(0.001, estimateExpr(expr.value, lookup).nullFraction);
    case 'literal':
      return expr.value === 1n ? 1 : 0;
    case 'call':
      return OF_FUNCTION;
    case 'keyFilter':
      // The join that publishes it accounts for the rows that it drops.
      return 1;
    default:
      return 1 / 2;
  }
}

function ofComparison({ op, left, right }: ExprOf<'compare'>, lookup: ColumnLookup): number {
  if (op === '<' || op === '<=' || op === '>' || op === '>=') return OF_INEQUALITY;
  const column = estimateExpr(left, lookup);
  const equal =
    right.kind === 'literal'
      ? shareOfValue(column, right.value)
      : 1 / sharedDomain(column, estimateExpr(right, lookup));
  if (op === '=' || op === 'notDistinct') return equal;
  const isKnown = right.kind === 'literal' && column.commonValues;
  return Math.max(isKnown ? LEAST_UNEQUAL : 1 / 2, 1 - equal);
}
