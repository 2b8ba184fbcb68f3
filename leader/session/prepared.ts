import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { decimal, type SqlType, typeName } from '../../shared/types/sql-type.ts';
import type { Binder } from '../bind/binder.ts';
import { constantValue } from '../bind/constant.ts';
import { emptyScope } from '../bind/scope.ts';
import { castTo, isUntyped } from '../functions/coerce.ts';
import type { Expr } from '../plan/expr.ts';
import { someExpr } from '../plan/walk-expr.ts';
import type * as ast from '../sql/ast.ts';
import type { Execute, Prepare } from '../sql/ast-prepared.ts';
import { placed, syntaxError, unsupported } from '../sql/errors.ts';
import { tooLarge } from '../sql/limits.ts';
import { isAssignable } from '../statements/dml/assign.ts';
import type { Client, Parameter } from './session.ts';

export const MAX_PREPARED = 10_000;

/** Stands for a bare NUMERIC until there is a value to give it a scale. */
export const ANY_DECIMAL = decimal(38, 9);

/** It is bound anew by each EXECUTE, so it sees today's tables. */
export interface Prepared {
  /** The whole PREPARE, which its errors point into. */
  readonly sql: string;
  readonly syntax: Prepare;
  readonly references: readonly ast.TableReference[];
  /** As declared, or as their places tell. */
  readonly parameterTypes: readonly (SqlType | undefined)[];
}

/** As in PostgreSQL, they outlast a ROLLBACK. */
export class PreparedStatements {
  private readonly byName = new Map<string, Prepared>();

  add(prepared: Prepared): void {
    const { text, offset } = prepared.syntax.name;
    if (this.byName.has(text)) {
      const message = `prepared statement "${text}" already exists`;
      throw new ShoalError('duplicatePreparedStatement', message, { offset });
    }
    if (this.byName.size >= MAX_PREPARED) throw tooLarge('prepared statements', MAX_PREPARED);
    this.byName.set(text, prepared);
  }

  get({ text, offset }: ast.Name): Prepared {
    const prepared = this.byName.get(text);
    if (prepared) return prepared;
    const hint = didYouMean(text, this.byName.keys());
    const message = `prepared statement "${text}" does not exist`;
    throw new ShoalError('invalidStatementName', message, { offset, hint });
  }

  /** Without a name, all. */
  remove(name: ast.Name | undefined, client: Client | undefined): void {
    if (!name) {
      this.byName.clear();
      client?.statements?.clear();
    } else if (!client?.statements?.delete(name.text)) {
      this.byName.delete(this.get(name).syntax.name.text);
    }
  }
}

/** NULLs of the declared types, with which to bind the statement once. */
export function placeholders({ types, parameterCount: length }: Prepare): Parameter[] {
  return Array.from({ length }, (_, index) => ({
    value: null,
    pending: true,
    type: index < types.length ? (types[index].type ?? ANY_DECIMAL) : undefined,
  }));
}

export function bindArguments(binder: Binder, execute: Execute, prepared: Prepared): Parameter[] {
  const { name, args } = execute;
  const { parameterCount } = prepared.syntax;
  if (args.length !== parameterCount) {
    const message = `wrong number of parameters for prepared statement "${name.text}"`;
    throw syntaxError(message, name.offset, `It takes ${parameterCount}, not ${args.length}.`);
  }
  return args.map((syntax, index) => {
    try {
      const value = bindArgument(binder, syntax, prepared, index);
      return {
        value: constantValue(binder, value),
        type: isUntyped(value) ? undefined : value.type,
      };
    } catch (error) {
      throw placed(error, syntax.offset);
    }
  });
}

function bindArgument(
  binder: Binder,
  syntax: ast.Expression,
  prepared: Prepared,
  index: number,
): Expr {
  const { offset } = syntax;
  const scope = emptyScope('EXECUTE');
  const value = binder.expression(syntax, scope);
  if (someExpr(value, ({ kind }) => kind === 'subquery' || kind === 'exists')) {
    throw unsupported('a subquery as a parameter of EXECUTE', offset);
  }
  const type = prepared.parameterTypes[index];
  if (!type) return value;
  if (!isUntyped(value) && !isAssignable(value.type, type)) {
    const types = `is of type ${typeName(type)}, but the value is of type ${typeName(value.type)}`;
    throw new ShoalError('datatypeMismatch', `parameter $${index + 1} ${types}`);
  }
  if (type.kind !== 'decimal') return castTo(value, type);
  // PostgreSQL's parameters have no scale: `price > $1` must not round $1 to that of `price`.
  const bare: ast.Expression = { kind: 'cast', value: syntax, target: { type: undefined }, offset };
  return binder.expression(bare, scope);
}
