// What the catalog does not hold, and so must be fetched before a statement that asks for it is bound.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import { readsFiles } from '../../bind/file-request.ts';
import type { Relation, ViewDefinition } from '../../catalog/objects.ts';
import type { CatalogView } from '../../catalog/transaction.ts';
import type { PgColumn } from '../../postgres/catalog.ts';
import { areSame } from '../../postgres/objects.ts';
import { boundRelation, parsedView } from '../../session/stored-view.ts';
import { sumBytes } from '../../tables/live-files.ts';
import type { SystemState } from './system-table.ts';

const AT_ONCE = 16;

interface KnownColumns {
  readonly sources: readonly Relation[];
  readonly columns: readonly PgColumn[];
}

/** They hold for as long as the definitions beneath the view are the same. */
const knownColumns = new WeakMap<ViewDefinition, KnownColumns>();

export async function loadForFunction(name: string, state: SystemState): Promise<void> {
  if (name === 'col_description') await loadCommentedViews(state);
  else if (/^pg_(table|relation|total_relation|database)_size$/.test(name)) await loadSizes(state);
}

export function loadCommentedViews(state: SystemState): Promise<void> {
  return loadViewColumns(state, ({ columnComments = [] }) => columnComments.length > 0);
}

export async function loadViewColumns(
  state: SystemState,
  isWanted = (_: ViewDefinition) => true,
): Promise<void> {
  const { catalog, viewColumns } = state.postgres;
  await mapBounded(catalog.all('view').filter(isWanted), AT_ONCE, async (view) => {
    viewColumns.set(view.id, await columnsOfView(view, state));
  });
}

/** A view whose files or tables are missing has no columns to show. */
export async function columnsOfView(
  view: ViewDefinition,
  state: SystemState,
): Promise<readonly PgColumn[]> {
  const sources = sourcesOf(view, state.transaction.catalog);
  const known = knownColumns.get(view);
  if (known && sources && areSame(known.sources, sources)) return known.columns;
  const bound = await state.viewColumns(view).catch((error) => {
    if (error instanceof ShoalError && error.condition !== 'queryCanceled') return [];
    throw error;
  });
  const columns = bound.map((column) => {
    const comment = view.columnComments?.find((each) => each.column === column.name)?.text;
    return { ...column, required: false, comment };
  });
  if (sources && columns.length > 0) knownColumns.set(view, { sources, columns });
  return columns;
}

/** All the definitions that its columns follow from. Undefined if files or unbound names have a say. */
function sourcesOf(view: ViewDefinition, catalog: CatalogView): Relation[] | undefined {
  const sources = new Set<Relation>([view]);
  for (const each of sources) {
    if (each.kind !== 'view') continue;
    if (!readsOnlyBindings(each)) return undefined;
    for (const binding of each.bindings) {
      const source = boundRelation(catalog, binding);
      if (!source) return undefined;
      sources.add(source);
    }
  }
  return [...sources];
}

/** A name without a binding, in a view that has some, is a common table's or a system table's. */
function readsOnlyBindings(view: ViewDefinition): boolean {
  const { references } = parsedView(view);
  return !references.some(readsFiles) && (view.bindings.length > 0 || references.length === 0);
}

async function loadSizes({ transaction, postgres }: SystemState): Promise<void> {
  await mapBounded(transaction.catalog.all('table'), AT_ONCE, async (table) => {
    const { files } = await transaction.contents(table);
    postgres.tableBytes.set(table.id, sumBytes(files));
  });
}
