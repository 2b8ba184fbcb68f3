import { CatalogState, relationKey } from './catalog-state.ts';
import { type CatalogObject, TEMPORARY_SCHEMA } from './objects.ts';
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
