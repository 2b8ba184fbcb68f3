import { NEVER, OPAQUE, type Predicate, type Term } from '../../shared/pruning/predicate.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { momentFactor } from '../../shared/types/moments.ts';
import {
  isExact,
  isMoment,
  isNumeric,
  type SqlType,
  scaleOf,
} from '../../shared/types/sql-type.ts';
import { MIRRORED, OPPOSITE } from '../plan/comparisons.ts';
import type { ColumnId, Comparison, Expr, ExprOf } from '../plan/expr.ts';
import type { ScanFilters } from '../plan/table-source.ts';

/** The place of each column in the scan. */
type Places = ReadonlyMap<ColumnId, number>;

/** What a cast multiplies a stored value by, if that is all that it does. */
function castFactor(from: SqlType, to: SqlType): bigint | undefined {
  if (isMoment(from)) return momentFactor(from.kind, to.kind);
  if (from.kind === 'real' && to.kind === 'double') return 1n;
  const digits = scaleOf(to) - scaleOf(from);
  const exact = [from, to].every((type) => isNumeric(type) && isExact(type));
  return exact && digits >= 0 ? 10n ** BigInt(digits) : undefined;
}

function termOf(expr: Expr, places: Places): Term | undefined {
  if (expr.kind === 'column') {
    const column = places.get(expr.id);
    return column === undefined ? undefined : { column };
  }
  if (expr.kind !== 'cast') return undefined;
  const inner = termOf(expr.value, places);
  const factor = castFactor(expr.value.type, expr.type);
  return inner && factor ? { ...inner, factor: factor * (inner.factor ?? 1n) } : undefined;
}

function membership(term: Term, list: readonly Datum[], negated: boolean): Predicate {
  const values = list.filter((value) => value !== null).sort(compareDatums);
  if (negated && values.length < list.length) return NEVER;
  return { kind: negated ? 'notIn' : 'in', term, values };
}

function comparison(term: Term, op: Comparison, value: Datum): Predicate {
  switch (op) {
    case '=':
    case '<>':
      return membership(term, [value], op === '<>');
    case 'notDistinct':
      return value === null ? { kind: 'isNull', term } : membership(term, [value], false);
    case 'distinct':
      if (value === null) return { kind: 'isNotNull', term };
      return { kind: 'or', args: [{ kind: 'isNull', term }, membership(term, [value], true)] };
    default:
      return value === null ? NEVER : { kind: 'compare', term, op, value };
  }
}

function fromCompare(expr: ExprOf<'compare'>, places: Places, negated: boolean): Predicate {
  const op = negated ? OPPOSITE[expr.op] : expr.op;
  const mirrored = expr.left.kind === 'literal';
  const [constant, variable] = mirrored ? [expr.left, expr.right] : [expr.right, expr.left];
  const term = termOf(variable, places);
  if (!term || constant.kind !== 'literal') return OPAQUE;
  return comparison(term, mirrored ? MIRRORED[op] : op, constant.value);
}

/** A predicate that holds wherever the filter is true (or false, if `negated`). */
export function toPredicate(expr: Expr, places: Places, negated = false): Predicate {
  switch (expr.kind) {
    case 'not':
      return toPredicate(expr.value, places, !negated);
    case 'and':
    case 'or': {
      const args = expr.args.map((arg) => toPredicate(arg, places, negated));
      return { kind: (expr.kind === 'and') === negated ? 'or' : 'and', args };
    }
    case 'compare':
      return fromCompare(expr, places, negated);
    case 'isNull':
    case 'in': {
      const term = termOf(expr.value, places);
      if (!term) return OPAQUE;
      if (expr.kind !== 'in') return { kind: negated ? 'isNotNull' : 'isNull', term };
      return expr.list.length > 0 ? membership(term, expr.list, negated) : OPAQUE;
    }
    default: {
      const term = termOf(expr, places);
      return term ? membership(term, [negated ? 0n : 1n], false) : OPAQUE;
    }
  }
}

export interface Conjunction {
  readonly kind: 'and';
  readonly args: readonly Predicate[];
}

/** It has an argument for each filter. */
export function predicateOf({ columns, filters }: ScanFilters): Conjunction {
  const places = new Map(columns.map(({ id }, index) => [id, index]));
  return { kind: 'and', args: filters.map((filter) => toPredicate(filter, places)) };
}

export function hasOpaquePart(predicate: Predicate): boolean {
  return 'args' in predicate ? predicate.args.some(hasOpaquePart) : predicate.kind === 'opaque';
}
