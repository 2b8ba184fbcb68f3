// The first transaction to commit wins. This checks definitions against each other; what concerns
// rows is the table store's to say.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { rolesNamedBy } from './access-objects.ts';
import { type CatalogRecord, type CatalogState, nameKey } from './catalog-state.ts';
import type { CatalogObject, ObjectId } from './objects.ts';

export interface Merge {
  /** The transaction's snapshot, what the transaction made of it, and what others have. */
  readonly base: CatalogState;
  readonly mine: CatalogState;
  readonly newest: CatalogState;
  /** The objects that it created, redefined, dropped or changed the rows of. */
  readonly touched: ReadonlySet<ObjectId>;
  /** Of the tables that it redefined or dropped, those whose rows others have changed. */
  readonly written: ReadonlySet<ObjectId>;
}

export function labelOf({ kind, name }: CatalogObject): string {
  return kind === 'permissions' ? "an object's privileges" : `${kind} "${name}"`;
}

export function conflict(object: CatalogObject, what: string): ShoalError {
  const message = `could not serialize access: a concurrent transaction ${what} ${labelOf(object)}`;
  return new ShoalError('serializationFailure', message, { hint: 'Run the transaction again.' });
}

function dependenciesOf(object: CatalogObject, state: CatalogState): ObjectId[] {
  if (!('schema' in object)) return [];
  const schema = state.records('schema').filter((each) => each.object.name === object.schema);
  const relations =
    object.kind === 'view'
      ? object.bindings.map(({ id }) => id)
      : object.constraints.flatMap(({ references }) => references?.table ?? []);
  return [...schema.map(({ id }) => id), ...relations];
}

function checkStillDefined(before: CatalogRecord, newest: CatalogState): void {
  const now = newest.record(before.id);
  if (now?.definedBy === before.definedBy) return;
  throw conflict(before.object, now ? 'altered' : 'dropped');
}

/** Two tables that are dropped at once with CASCADE may both take one view, and its grants, along. */
function isDroppedAlready({ id, object: { kind } }: CatalogRecord, newest: CatalogState): boolean {
  return (kind === 'view' || kind === 'permissions') && !newest.record(id);
}

/** A new or altered object needs its name, and what it was built on. */
function checkDefinition(object: CatalogObject, { base, mine, newest, touched }: Merge): void {
  const owner = newest.named(nameKey(object));
  if (owner && !touched.has(owner.id)) throw conflict(owner.object, 'created');
  for (const id of dependenciesOf(object, mine)) {
    const before = base.record(id);
    if (before) checkStillDefined(before, newest);
  }
}

/** Nothing that the transaction did not see may have been built on what it altered or dropped. */
function checkDependents(redefined: ReadonlyMap<ObjectId, CatalogObject>, merge: Merge): void {
  const { base, newest } = merge;
  for (const { id, object, definedBy } of [...newest.records('view'), ...newest.records('table')]) {
    if (base.record(id)?.definedBy === definedBy) continue;
    for (const dependency of dependenciesOf(object, newest)) {
      const needed = redefined.get(dependency);
      if (needed) throw conflict(needed, `made ${object.kind} "${object.name}" depend on`);
    }
  }
}

/** No grant or membership may outlive its role, whichever of the two commits first. */
function checkRoles({ base, mine, newest, touched }: Merge): void {
  const rolesOf = ({ object }: CatalogRecord) =>
    object.kind === 'role' || object.kind === 'permissions' ? rolesNamedBy(object) : [];
  for (const id of touched) {
    const [before, after] = [base.record(id), mine.record(id)];
    for (const role of after ? rolesOf(after) : []) {
      const named = base.record(role);
      if (named && !newest.record(role)) throw conflict(named.object, 'dropped');
    }
    if (after || before?.object.kind !== 'role') continue;
    const isNew = (record: CatalogRecord) => record !== base.record(record.id);
    const unseen = [...newest.records('role'), ...newest.records('permissions')].filter(isNew);
    if (unseen.flatMap(rolesOf).includes(id)) throw conflict(before.object, 'made use of');
  }
}

export function checkConflicts(merge: Merge): void {
  const { base, mine, newest, touched, written } = merge;
  if (newest === base) return;
  const redefined = new Map<ObjectId, CatalogObject>();
  for (const id of touched) {
    const [before, after] = [base.record(id), mine.record(id)];
    if (before && !after && isDroppedAlready(before, newest)) continue;
    if (before) checkStillDefined(before, newest);
    // Permissions and the built-in administrator have ids that are not random.
    else if (after && newest.record(id)) throw conflict(after.object, 'altered');
    if (before?.definedBy === after?.definedBy) continue;
    if (before) {
      if (written.has(id)) throw conflict(before.object, 'wrote to');
      redefined.set(id, before.object);
    }
    if (after) checkDefinition(after.object, merge);
  }
  if (redefined.size > 0) checkDependents(redefined, merge);
  checkRoles(merge);
}
