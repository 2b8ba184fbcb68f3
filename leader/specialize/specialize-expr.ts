import { momentFactor } from '../../shared/types/moments.ts';
import { containsRange, type Range, rangeOfType, unionRange } from '../../shared/types/range.ts';
import { BOOLEAN, isNumeric, type SqlType, scaleOf } from '../../shared/types/sql-type.ts';
import { isVolatile } from '../functions/properties.ts';
import { compare, literal, or } from '../plan/build-expr.ts';
import type { ColumnId, Expr, ExprOf } from '../plan/expr.ts';
import { columnsUsed, someExpr } from '../plan/walk-expr.ts';
import { comparedTerms } from './compared-terms.ts';
import type { Constants } from './constants.ts';
import type { Term } from './descriptor.ts';
import { computedClass, type Specialized, specializeCall } from './specialize-call.ts';

export interface ExprScope {
  readonly constants: Constants;
  /** Whether arithmetic that cannot be proved exact may run in doubles, checked. */
  readonly mayGuess: boolean;
  column(id: ColumnId): Omit<Specialized, 'type'>;
  /** The filter's place among those of the segment. */
  keyFilter(id: number): number;
}

const BIT: Range = { min: 0n, max: 1n };

/** Chooses a class for each part of an expression, by range analysis. */
export function specializeExpr(expr: Expr, scope: ExprScope): Specialized {
  const slot = soleTextColumn(expr, scope);
  if (slot === undefined) return specializeNode(expr, scope, (part) => specializeExpr(part, scope));
  const plainly = (part: Expr): Specialized => specializeNode(part, scope, plainly);
  const { term } = plainly(expr);
  return predicate({ op: 'perEntry', slot, args: [term] }, term.nullable);
}

/** The slot of the one column that a predicate reads, if it is text and all that decides it. */
function soleTextColumn(expr: Expr, scope: ExprScope): number | undefined {
  if (expr.type.kind !== 'boolean' || expr.kind === 'isNull') return undefined;
  const [id, ...others] = columnsUsed([expr]);
  if (id === undefined || others.length > 0) return undefined;
  const { term } = scope.column(id);
  if (term.op !== 'column' || term.class !== 'text' || isVolatile(expr)) return undefined;
  return someExpr(expr, (part) => part.kind === 'keyFilter') ? undefined : term.slot;
}

type Unshaped<T> = T extends { args: unknown } ? Omit<T, 'class' | 'nullable'> : never;

function isCostly(args: readonly Term[]): true | undefined {
  return args.some((arg) => arg.costly || arg.class === 'text') || undefined;
}

function predicate(node: Unshaped<Term>, nullable: boolean): Specialized {
  const term = { ...node, class: 'int8', nullable, costly: isCostly(node.args) } as const;
  return { term, type: BOOLEAN, range: BIT };
}

function specializeNode(
  expr: Expr,
  scope: ExprScope,
  specialize: (part: Expr) => Specialized,
): Specialized {
  const termsOf = (parts: readonly Expr[]) => parts.map((part) => specialize(part).term);
  const anyNullable = (args: readonly Term[]) => args.some((arg) => arg.nullable);
  switch (expr.kind) {
    case 'column':
      return { ...scope.column(expr.id), type: expr.type };
    case 'literal':
      return specializeLiteral(expr, scope.constants);
    case 'call':
      return specializeCall(expr.name, expr.args.map(specialize), expr.type, scope);
    case 'cast': {
      const value = specialize(expr.value);
      if (keepsDigits(value, expr.type)) return { ...value, type: expr.type };
      return specializeCall('cast', [value], expr.type, scope);
    }
    case 'compare': {
      const args = comparedTerms(expr, (part) => specialize(part).term);
      const strict = expr.op !== 'distinct' && expr.op !== 'notDistinct';
      return predicate({ op: 'compare', test: expr.op, args }, strict && anyNullable(args));
    }
    case 'and':
    case 'or': {
      const args = termsOf(expr.args);
      return predicate({ op: expr.kind, args }, anyNullable(args));
    }
    case 'not':
    case 'isNull': {
      const args = termsOf([expr.value]);
      return predicate({ op: expr.kind, args }, expr.kind === 'not' && anyNullable(args));
    }
    case 'case': {
      const parts = [
        ...expr.branches.flatMap(({ when, result }) => [when, result]),
        expr.otherwise,
      ];
      const args = parts.map(specialize);
      const results = args.filter((_, index) => index % 2 === 1 || index === args.length - 1);
      return choice('case', args, results, expr.type);
    }
    case 'coalesce': {
      const args = expr.args.map(specialize);
      return choice('coalesce', args, args, expr.type);
    }
    case 'in':
      return specializeIn(expr, scope.constants, specialize);
    case 'keyFilter': {
      const args = termsOf([expr.value]);
      return predicate({ op: 'keyFilter', filter: scope.keyFilter(expr.filter), args }, false);
    }
    case 'subquery':
    case 'exists':
      throw new Error('a subquery was not unnested');
  }
}

function specializeLiteral({ value, type }: ExprOf<'literal'>, constants: Constants): Specialized {
  const whole = typeof value === 'bigint' ? value : 0n;
  const range = rangeOfType(type) && { min: whole, max: whole };
  const valueClass = computedClass(type, range);
  const term: Term =
    value === null
      ? { op: 'null', class: valueClass, nullable: true }
      : { op: 'constant', index: constants.add(value), class: valueClass, nullable: false };
  return { term, type, range };
}

/** Whether a cast between exact types changes nothing but the type. */
function keepsDigits({ type, range }: Specialized, target: SqlType): boolean {
  const allowed = rangeOfType(target);
  if (!range || !allowed || !containsRange(allowed, range)) return false;
  if (isNumeric(type) && isNumeric(target)) return scaleOf(type) === scaleOf(target);
  return momentFactor(type.kind, target.kind) === 1n;
}

function choice(
  op: 'case' | 'coalesce',
  parts: readonly Specialized[],
  results: readonly Specialized[],
  type: SqlType,
): Specialized {
  const values = results.filter(({ term }) => term.op !== 'null');
  const ranges = (values.length > 0 ? values : results).flatMap(({ range }) => range ?? []);
  const range = ranges.length > 0 ? ranges.reduce(unionRange) : undefined;
  const isNullable = ({ term }: Specialized) => term.nullable;
  const nullable = op === 'case' ? results.some(isNullable) : results.every(isNullable);
  const args = parts.map((part) => part.term);
  const term = { op, args, class: computedClass(type, range), nullable, costly: isCostly(args) };
  return { term, type, range };
}

function specializeIn(
  { value, list }: ExprOf<'in'>,
  constants: Constants,
  specialize: (part: Expr) => Specialized,
): Specialized {
  // Equal intervals may be spelled differently, so no set of spellings finds them.
  if (value.type.kind === 'interval') {
    return specialize(or(list.map((item) => compare('=', value, literal(item, value.type)))));
  }
  const { term } = specialize(value);
  const members = list.filter((item) => item !== null);
  const listHasNull = members.length < list.length;
  const node = { op: 'in', args: [term], list: constants.add(members), listHasNull } as const;
  return predicate(node, term.nullable || listHasNull);
}
