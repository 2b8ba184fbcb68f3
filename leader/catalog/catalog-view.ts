import { CatalogState, relationKey } from './catalog-state.ts';
import { type CatalogObject, type Relation, TEMPORARY_SCHEMA } from './objects.ts';
import type { CatalogView } from './transaction.ts';

export function viewOf(lasting: CatalogState, temporary = CatalogState.EMPTY): CatalogView {
  return {
    get: (id) => (lasting.record(id) ?? temporary.record(id))?.object,
    all: <Kind extends CatalogObject['kind']>(kind: Kind) =>
      [...lasting.records(kind), ...temporary.records(kind)].map(
        ({ object }) => object as CatalogObject & { kind: Kind },
      ),
    relation(schema, name) {
      const state = schema === TEMPORARY_SCHEMA ? temporary : lasting;
      const object = state.named(relationKey(schema, name))?.object;
      return object && 'schema' in object ? object : undefined;
    },
  };
}

export function allRelations(catalog: CatalogView): Relation[] {
  return [...catalog.all('table'), ...catalog.all('view')];
}

/** `own`, which began as `base`, with the roles and permissions that others have changed since. */
export function withNewestRights(
  own: CatalogView,
  base: CatalogState,
  newest: CatalogState,
): CatalogView {
  function get(id: string): CatalogObject | undefined {
    const mine = own.get(id);
    if (mine !== base.record(id)?.object) return mine;
    const theirs = newest.record(id)?.object;
    if (theirs?.kind === 'role' || theirs?.kind === 'permissions') return theirs;
    // A table that has been dropped can still be read in the snapshot, by those who could.
    return mine?.kind === 'role' ? undefined : mine;
  }
  function all<Kind extends CatalogObject['kind']>(kind: Kind) {
    if (kind !== 'role') return own.all(kind);
    const ids = new Set([...own.all(kind), ...newest.records(kind)].map(({ id }) => id));
    return [...ids].flatMap((id) => get(id) ?? []) as (CatalogObject & { kind: Kind })[];
  }
  return { ...own, get, all };
}
