import { isNumeric } from '../../shared/types/sql-type.ts';
import type { Expr } from '../plan/expr.ts';
import { outputOf } from '../plan/walk-plan.ts';
import { oidAliasOf } from '../postgres/alias-types.ts';
import { TYPE_NAMES } from '../postgres/types.ts';
import type * as ast from '../sql/ast.ts';
import { findColumn, type Scope } from './scope.ts';

export const NAMELESS = '?column?';

/** The name that PostgreSQL gives a select item without an alias. */
export function outputName(syntax: ast.Expression, bound: Expr, scope: Scope): string {
  const own = ownName(syntax, bound, scope);
  if (own !== undefined) return own;
  if (syntax.kind === 'cast') {
    const { type } = bound;
    const isRenamed = isNumeric(type) || type.kind === 'boolean';
    return oidAliasOf(type)?.name ?? (isRenamed ? TYPE_NAMES[type.kind] : type.kind);
  }
  return syntax.kind === 'case' ? 'case' : NAMELESS;
}

/** A name that lasts through the casts and CASEs around it. */
function ownName(syntax: ast.Expression, bound: Expr, scope: Scope): string | undefined {
  switch (syntax.kind) {
    case 'column': {
      // The column's own spelling, since files keep their case.
      const name = findColumn(scope, syntax.name, syntax.table)?.name;
      return name?.toLowerCase() === syntax.name.text.toLowerCase() ? name : syntax.name.text;
    }
    case 'field':
      return syntax.name.text;
    case 'call':
      return syntax.label ?? syntax.name;
    case 'exists':
    case 'row':
      return syntax.kind;
    case 'list':
      return 'array';
    case 'cast':
      return ownName(syntax.value, bound.kind === 'cast' ? bound.value : bound, scope);
    case 'case':
      if (!syntax.otherwise || bound.kind !== 'case') return undefined;
      return ownName(syntax.otherwise, bound.otherwise, scope);
    case 'subquery':
      return bound.kind === 'subquery' ? outputOf(bound.plan)[0].name : undefined;
    default:
      return undefined;
  }
}
