import type { ColumnId, Expr } from './expr.ts';

/** The one generic traversal of expressions. It does not enter a subquery's plan. */
export function mapOperands(expr: Expr, change: (operand: Expr) => Expr): Expr {
  switch (expr.kind) {
    case 'column':
    case 'literal':
    case 'exists':
      return expr;
    case 'call':
    case 'and':
    case 'or':
    case 'coalesce':
      return { ...expr, args: expr.args.map((arg) => change(arg)) };
    case 'cast':
    case 'not':
    case 'isNull':
    case 'in':
    case 'keyFilter':
      return { ...expr, value: change(expr.value) };
    case 'compare':
      return { ...expr, left: change(expr.left), right: change(expr.right) };
    case 'case': {
      const branches = expr.branches.map(({ when, result }) => ({
        when: change(when),
        result: change(result),
      }));
      return { ...expr, branches, otherwise: change(expr.otherwise) };
    }
    case 'subquery':
      return { ...expr, result: change(expr.result) };
  }
}

/** In the order in which `mapOperands` visits them. Planning asks often, so it copies no node. */
export function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'column':
    case 'literal':
    case 'exists':
      return [];
    case 'call':
    case 'and':
    case 'or':
    case 'coalesce':
      return expr.args;
    case 'cast':
    case 'not':
    case 'isNull':
    case 'in':
    case 'keyFilter':
      return [expr.value];
    case 'compare':
      return [expr.left, expr.right];
    case 'case':
      return [...expr.branches.flatMap(({ when, result }) => [when, result]), expr.otherwise];
    case 'subquery':
      return [expr.result];
  }
}

export function someExpr(expr: Expr, test: (part: Expr) => boolean): boolean {
  return test(expr) || operandsOf(expr).some((operand) => someExpr(operand, test));
}

export function columnsUsed(exprs: Iterable<Expr>, used = new Set<ColumnId>()): Set<ColumnId> {
  for (const expr of exprs) {
    if (expr.kind === 'column') used.add(expr.id);
    else columnsUsed(operandsOf(expr), used);
  }
  return used;
}

export function substitute(expr: Expr, replacements: ReadonlyMap<ColumnId, Expr>): Expr {
  if (expr.kind === 'column') return replacements.get(expr.id) ?? expr;
  return mapOperands(expr, (operand) => substitute(operand, replacements));
}
