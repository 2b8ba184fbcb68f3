import { defined } from '../../shared/errors/assert.ts';
import { viewName } from '../bind/bind-named-table.ts';
import { Binder } from '../bind/binder.ts';
import type { Catalog, View } from '../bind/catalog.ts';
import { bindFileRequest, type FileRequest, readsFiles } from '../bind/file-request.ts';
import { matchName } from '../bind/names.ts';
import { Ids } from '../plan/plan.ts';
import type { TableSource } from '../plan/table-source.ts';
import { optionsKey } from '../sources/read-options.ts';
import type { TableReference } from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import type { Parameter } from './session.ts';

const NO_TABLES: Catalog = {
  views: [],
  source({ offset }) {
    throw unsupported('a subquery in the arguments of a table function', offset);
  },
};

/**
 * Opens, all at once, the files that a statement may read, itself or through views. A failure is
 * kept for the binder to meet: it knows the place, and whether a common table hides that view.
 */
export async function fetchCatalog(
  references: readonly TableReference[],
  views: readonly View[],
  parameters: readonly Parameter[],
  open: (request: FileRequest) => Promise<TableSource>,
): Promise<Catalog> {
  const tables = [...throughViews(references, views)].filter(readsFiles);
  const binder = new Binder({ catalog: NO_TABLES, ids: new Ids(), parameters });
  // Equal requests share one source, so that both sides of a self-join see the same files.
  const opening = new Map<string, Promise<TableSource>>();
  const outcomes = await Promise.allSettled(
    tables.map(async (table) => {
      const request = bindFileRequest(binder, table);
      const key = JSON.stringify([request.function, request.paths, optionsKey(request.options)]);
      const source = opening.get(key) ?? open(request);
      opening.set(key, source);
      return source;
    }),
  );
  const byTable = new Map(tables.map((table, index) => [table, outcomes[index]]));
  return {
    views,
    source(table) {
      const outcome = defined(byTable.get(table), 'fetched source');
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    },
  };
}

function throughViews(
  references: readonly TableReference[],
  views: readonly View[],
): Set<TableReference> {
  const reached = new Set(references);
  // A set's iterator goes on to what is added behind it.
  for (const table of reached) {
    if (table.kind !== 'named') continue;
    for (const view of matchName(views, table.name.text, viewName)) {
      for (const inner of view.references) reached.add(inner);
    }
  }
  return reached;
}
