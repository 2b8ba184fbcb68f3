// What depends on a relation: the views that read it, and the foreign keys that refer to it.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type {
  Constraint,
  ObjectId,
  Relation,
  TableDefinition,
  ViewDefinition,
} from '../../catalog/objects.ts';
import type { CatalogView, Transaction } from '../../catalog/transaction.ts';
import { boundRelation } from '../../session/stored-view.ts';
import type { StatementContext } from '../context.ts';

const MAX_LISTED = 5;

const HINTS = {
  restrict: 'Add CASCADE to drop what depends on it too.',
  replace: 'Drop that first, or make a view WITH NO SCHEMA BINDING.',
} as const;

interface ForeignKey {
  readonly table: TableDefinition;
  readonly constraint: Constraint;
}

/** The owner of a schema may drop what is in it. */
export function checkDrops(
  relation: Relation,
  { names, rights }: StatementContext,
  offset: number,
): void {
  const schema = names.schemaOf(relation);
  if (!schema || !rights.owns(schema)) rights.checkOwner(relation, offset);
}

/** With `cascade`, the dependents go too. Otherwise there may be none. */
export function dropRelations(
  transaction: Transaction,
  relations: readonly Relation[],
  how: 'cascade' | keyof typeof HINTS,
): void {
  const { catalog } = transaction;
  const dropped = new Map(relations.map((relation) => [relation.id, relation]));
  const readers = readersByRelation(catalog);
  // A map's iterator goes on to what is added behind it.
  for (const relation of dropped.values()) {
    const views = (readers.get(relation.id) ?? []).filter(({ id }) => !dropped.has(id));
    const keys = foreignKeysTo(catalog, relation.id).filter(({ table }) => !dropped.has(table.id));
    if (how === 'cascade') {
      for (const view of views) dropped.set(view.id, view);
      dropForeignKeys(transaction, keys);
    } else if (views.length + keys.length > 0 && reachesTable(catalog, relation)) {
      const verb = how === 'replace' ? 'replace' : 'drop';
      throw stillNeeded(`${verb} ${relation.kind} "${relation.name}"`, views, keys, HINTS[how]);
    }
  }
  for (const id of dropped.keys()) transaction.drop(id);
}

export function dropForeignKeys(transaction: Transaction, keys: readonly ForeignKey[]): void {
  for (const { table, constraint } of keys) {
    const current = transaction.catalog.get(table.id);
    if (current?.kind !== 'table') continue;
    const constraints = current.constraints.filter(({ name }) => name !== constraint.name);
    transaction.put({ ...current, constraints });
  }
}

/** Those of other tables. */
export function foreignKeysTo(catalog: CatalogView, id: ObjectId): ForeignKey[] {
  return catalog
    .all('table')
    .filter((table) => table.id !== id)
    .flatMap((table) => table.constraints.map((constraint) => ({ table, constraint })))
    .filter(({ constraint }) => constraint.references?.table === id);
}

export function viewsReading(catalog: CatalogView, table: ObjectId, field: number) {
  return catalog
    .all('view')
    .filter(({ bindings }) =>
      bindings.some(
        ({ id, columns }) => id === table && columns.some((each) => each.id === field && each.read),
      ),
    );
}

export function stillNeeded(
  action: string,
  views: readonly ViewDefinition[],
  keys: readonly ForeignKey[] = [],
  hint: string = HINTS.restrict,
): ShoalError {
  const all = [
    ...views.map(({ name }) => `view "${name}"`),
    ...keys.map(({ table, constraint }) => `constraint "${constraint.name}" of "${table.name}"`),
  ];
  const more = all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : '';
  const listed = all.slice(0, MAX_LISTED).join(', ') + more;
  const message = `cannot ${action} because other objects depend on it: ${listed}`;
  return new ShoalError('dependentObjectsStillExist', message, { hint });
}

function readersByRelation(catalog: CatalogView): Map<ObjectId, ViewDefinition[]> {
  const readers = new Map<ObjectId, ViewDefinition[]>();
  for (const view of catalog.all('view')) {
    for (const { id } of new Set(relationsRead(catalog, view))) {
      readers.set(id, [...(readers.get(id) ?? []), view]);
    }
  }
  return readers;
}

/** A view with no table beneath it, such as one of files, is as free to go as its files are. */
function reachesTable(catalog: CatalogView, start: Relation): boolean {
  const reached = new Set([start]);
  for (const relation of reached) {
    if (relation.kind === 'table') return true;
    for (const each of relationsRead(catalog, relation)) reached.add(each);
  }
  return false;
}

function relationsRead(catalog: CatalogView, view: ViewDefinition): Relation[] {
  return view.bindings.flatMap((binding) => boundRelation(catalog, binding) ?? []);
}
