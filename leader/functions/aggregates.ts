import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Expr } from '../plan/expr.ts';
import type { AggregateUse, Define } from './aggregates/definition.ts';
import { ORDERED } from './aggregates/ordered.ts';
import { PERCENTILES } from './aggregates/percentiles.ts';
import { STATISTICS } from './aggregates/statistics.ts';
import { TOTALS } from './aggregates/totals.ts';
import { noOverload } from './overloads.ts';

export type { AggregateUse, Define } from './aggregates/definition.ts';
export { type AggregateName, aggregateProperties } from './aggregates/primitives.ts';

/** What users can call, under the headings of the reference. */
export const AGGREGATE_FAMILIES = new Map([
  ['Aggregates', TOTALS],
  ['Aggregates in an order', [...ORDERED, ...PERCENTILES]],
  ['Statistical aggregates', STATISTICS],
]);

const CALLABLE = new Map(
  [...AGGREGATE_FAMILIES.values()]
    .flat()
    .flatMap((each) => [each.name, ...(each.aliases ?? [])].map((name) => [name, each])),
);

export function isAggregate(name: string): boolean {
  return CALLABLE.has(name);
}

export function aggregateNames(): string[] {
  return [...CALLABLE.keys()];
}

/** Says an aggregate as a scalar expression over primitives, so that it also serves a window. */
export function bindAggregate(use: AggregateUse, define: Define): Expr {
  const { name, args, orderBy, withinGroup } = use;
  const definition = defined(CALLABLE.get(name), `aggregate ${name}`);
  const hint = `It is used as: ${definition.usage}.`;
  if (withinGroup && !definition.takesWithinGroup) {
    throw new ShoalError('wrongObjectType', `${name} takes no WITHIN GROUP`, { hint });
  }
  const bound = definition.bind(use, define);
  if (bound) return bound;
  const keys = withinGroup ? orderBy.map((key) => key.expr) : [];
  throw noOverload(name, [...args, ...keys], hint);
}
