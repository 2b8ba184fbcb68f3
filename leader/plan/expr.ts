import type { Datum } from '../../shared/types/datum.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { Plan } from './plan.ts';

/** Unique within a statement. Only the binder and EXPLAIN care about names. */
export type ColumnId = number;

export interface Column {
  readonly id: ColumnId;
  readonly name: string;
  readonly type: SqlType;
}

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=' | 'distinct' | 'notDistinct';

export interface Literal {
  readonly kind: 'literal';
  readonly value: Datum;
  /** A quoted string, NULL or parameter: VARCHAR unless its context casts it to something else. */
  readonly untyped?: boolean;
  /** The parameter that it stands for, from 0. Casts keep this, so its type can be inferred. */
  readonly parameter?: number;
}

export interface CaseBranch {
  readonly when: Expr;
  readonly result: Expr;
}

/**
 * A typed expression with every cast explicit. The operands of `compare`, `in`, `case` and
 * `coalesce` are alike: of one type, or integers and decimals of one scale.
 */
export type Expr = { readonly type: SqlType } & (
  | { readonly kind: 'column'; readonly id: ColumnId }
  | Literal
  /** `name` is that of one definition in the function registry. Operators are functions too. */
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expr[] }
  | { readonly kind: 'cast'; readonly value: Expr }
  | { readonly kind: 'compare'; readonly op: Comparison; readonly left: Expr; readonly right: Expr }
  /** An operand that can fail runs only on rows that those before it leave undecided. */
  | { readonly kind: 'and' | 'or'; readonly args: readonly Expr[] }
  | { readonly kind: 'not' | 'isNull'; readonly value: Expr }
  | { readonly kind: 'case'; readonly branches: readonly CaseBranch[]; readonly otherwise: Expr }
  | { readonly kind: 'coalesce'; readonly args: readonly Expr[] }
  /** The list is of `value`'s type, of any length, and may hold NULL. */
  | { readonly kind: 'in'; readonly value: Expr; readonly list: readonly Datum[] }
  /** False only where `value` cannot match the join key that publishes this filter. Never NULL. */
  | { readonly kind: 'keyFilter'; readonly filter: number; readonly value: Expr }
  /**
   * From the binder only; unnesting turns it into a join. Outer references are plain columns that
   * `plan` does not define. `scalar` is the value of `result` on the plan's one row; `any` is the
   * three-valued OR of `result`, a predicate over both sides, on all its rows.
   */
  | {
      readonly kind: 'subquery';
      readonly mode: 'scalar' | 'any';
      readonly plan: Plan;
      readonly result: Expr;
    }
  | { readonly kind: 'exists'; readonly plan: Plan }
);

export type ExprOf<Kind extends Expr['kind']> = Expr & { readonly kind: Kind };
