import { type BindContext, bind } from '../bind/binder.ts';
import type { ViewDefinition } from '../catalog/objects.ts';
import type { Column } from '../plan/expr.ts';
import type { NamedTable, TableReference } from '../sql/ast.ts';
import { selectAll } from '../sql/parse-select.ts';

export interface Binding {
  bindContext(references: readonly TableReference[]): Promise<BindContext>;
}

/** What `SELECT * FROM view` would give now. */
export async function viewColumns(
  view: ViewDefinition,
  context: Binding,
): Promise<readonly Column[]> {
  const offset = 0;
  const [schema, name] = [view.schema, view.name].map((text) => ({ text, offset }));
  const from: NamedTable = { kind: 'named', schema, name, offset };
  const { query, widths } = bind(selectAll(from), await context.bindContext([from]));
  return query.output.map((column) => ({ ...column, ...widths.of(column.id) }));
}
