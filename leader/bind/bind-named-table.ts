import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { NamedTable } from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import type { CatalogRelation, View } from './catalog.ts';
import { onlyTable } from './names.ts';
import type { Home } from './namespace.ts';
import { type Relation, renamed } from './relation.ts';
import { emptyScope, enclosingScopes, type Scope } from './scope.ts';

/** The nearest common table of that name, or else the catalog's relation, with its schema. */
export function bindNamedTable(binder: Binder, table: NamedTable, scope: Scope): Relation & Home {
  const levels = table.schema ? [] : enclosingScopes(scope).map((each) => each.commonTables ?? []);
  for (const tables of levels) {
    const common = onlyTable(tables, table.name, (each) => each.name);
    if (common && table.at) throw syntaxError('a common table has no past', table.at.offset);
    if (common) return common.use();
  }
  const relation = binder.catalog.relation(table);
  if (relation) {
    const { schema, database } = relation;
    return { ...read(binder, relation, table.offset), schema, database };
  }
  const commonNames = levels.flat().map(({ name }) => name);
  throw binder.catalog.missing(table, commonNames);
}

function read(binder: Binder, relation: CatalogRelation, offset: number): Relation {
  const { ids } = binder;
  switch (relation.kind) {
    case 'view':
      return expandView(binder, relation, offset);
    case 'system': {
      const columns = relation.columns.map(({ name, type }) => ids.column(name, type));
      return { plan: { kind: 'values', columns, rows: relation.rows }, output: columns };
    }
    case 'table': {
      const { source } = relation;
      const columns = relation.columns.map(({ field, name, ...width }) => {
        const column = ids.column(name, source.columns[field].type);
        binder.widths.declare(column.id, width);
        return { ...column, field };
      });
      return { plan: { kind: 'scan', source, columns }, output: columns };
    }
  }
}

function expandView(binder: Binder, view: View, offset: number): Relation {
  const name = view.name.text;
  if (binder.openViews.has(view.id)) {
    const message = `view "${name}" cannot depend on itself`;
    throw new ShoalError('invalidObjectDefinition', message, { offset });
  }
  binder.openViews.add(view.id);
  try {
    const { plan, output } = binder.query(view.query, emptyScope('a view'));
    return { plan, output: renamed(output, view) };
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    // The error's own offset is in the text that created the view.
    const passesLimit = error.condition === 'programLimitExceeded';
    const message = passesLimit ? error.message : `in view "${name}": ${error.message}`;
    throw ShoalError.fromData({ ...error.toData(), message, offset });
  } finally {
    binder.openViews.delete(view.id);
  }
}
