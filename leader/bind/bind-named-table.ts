import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Name } from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import type { View } from './catalog.ts';
import { matchName } from './names.ts';
import { type Relation, renamed } from './relation.ts';
import { emptyScope, enclosingScopes, type Scope } from './scope.ts';

/** The nearest common table of that name, or else the view. */
export function bindNamedTable(binder: Binder, name: Name, scope: Scope): Relation {
  const levels = enclosingScopes(scope).map(({ commonTables }) => commonTables ?? []);
  for (const tables of levels) {
    const table = onlyMatch(tables, name, (each) => each.name);
    if (table) return table.use();
  }
  const { views } = binder.catalog;
  const view = findView(views, name);
  if (view) return expandView(binder, view, name.offset);

  const known = [...levels.flat().map((table) => table.name), ...views.map(viewName)];
  const hint = /[./]/.test(name.text)
    ? "A file's name goes in single quotes."
    : didYouMean(name.text, known);
  const message = `table or view "${name.text}" does not exist`;
  throw new ShoalError('undefinedTable', message, { offset: name.offset, hint });
}

export function findView(views: readonly View[], name: Name): View | undefined {
  return onlyMatch(views, name, viewName);
}

export function viewName(view: View): string {
  return view.name.text;
}

function onlyMatch<Table>(
  tables: readonly Table[],
  { text, offset }: Name,
  nameOf: (table: Table) => string,
): Table | undefined {
  const [table, other] = matchName(tables, text, nameOf);
  if (!other) return table;
  const hint = `Write "${nameOf(table)}" or "${nameOf(other)}", with the quotes.`;
  throw new ShoalError('ambiguousAlias', `table name "${text}" is ambiguous`, { offset, hint });
}

function expandView(binder: Binder, view: View, offset: number): Relation {
  const name = viewName(view);
  if (binder.openViews.has(view)) {
    const message = `view "${name}" cannot depend on itself`;
    throw new ShoalError('invalidObjectDefinition', message, { offset });
  }
  binder.openViews.add(view);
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
    binder.openViews.delete(view);
  }
}
