// Builders of the nodes that special syntax stands for.

import type { Call, Expression, Query, QueryBody } from './ast.ts';

export function call(name: string, args: readonly Expression[], offset: number): Call {
  return { kind: 'call', name, args, offset };
}

export function negateIf(negated: boolean, value: Expression): Expression {
  return negated ? { kind: 'not', value, offset: value.offset } : value;
}

export function queryOf(body: QueryBody): Query {
  return { kind: 'query', commonTables: [], body, orderBy: [], offset: body.offset };
}
