// For the lists of Flight SQL and the console, which read the catalog without running a query.
import { PostgresCatalog } from '../postgres/catalog.ts';
import type { PgObjects } from '../postgres/objects.ts';
import type { NamedRelation } from '../session/names.ts';
import type { StatementContext } from '../statements/context.ts';

export function objectsIn({ transaction, names, rights }: StatementContext): PgObjects {
  return new PostgresCatalog(transaction.catalog, names, rights).objects;
}

/** As in information_schema, users see what they have some right to. */
export function visibleRelations(context: StatementContext): NamedRelation[] {
  return objectsIn(context)
    .relations.map(({ definition }) => definition)
    .filter((each) => each.kind === 'system' || context.rights.sees(each));
}
