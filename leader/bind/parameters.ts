import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';
import type { Expr } from '../plan/expr.ts';
import type { Parameter } from '../session/session.ts';
import { visitExpr } from './walk-nested.ts';

/** Binds parameters as literals, and learns the types that their places give them. */
export class Parameters {
  private readonly values: readonly Parameter[];
  private readonly inferred = new Map<number, SqlType>();

  constructor(values: readonly Parameter[]) {
    this.values = values;
  }

  /** Whether the statement is only being described, with NULL for every value. */
  get arePending(): boolean {
    return this.values.some(({ pending }) => pending);
  }

  literal(parameter: number): Expr {
    const given = this.values.at(parameter);
    if (!given) {
      throw new ShoalError('undefinedParameter', `no value was given for $${parameter + 1}`);
    }
    const { value, type } = given;
    return type
      ? { kind: 'literal', value, type, parameter }
      : { kind: 'literal', value, type: VARCHAR, parameter, untyped: true };
  }

  /** For an expression that is folded away, and so will not be found in the plan. */
  observeAll(expr: Expr): void {
    if (this.values.length > 0) visitExpr(expr, { expr: (part) => this.observe(part) });
  }

  observe(expr: Expr): void {
    if (expr.kind !== 'literal' || expr.parameter === undefined || expr.untyped) return;
    if (!this.inferred.has(expr.parameter)) this.inferred.set(expr.parameter, expr.type);
  }

  types(): (SqlType | undefined)[] {
    return this.values.map(({ type }, index) => type ?? this.inferred.get(index));
  }
}
