import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import type { Name } from '../../sql/ast.ts';
import { columnsNamed } from '../column-names.ts';
import { refuseIfGenerated } from '../dml/assign.ts';

/** With EXPLICIT_IDS, every identity column takes the values that it is given. */
export function loadedColumns(
  table: TableDefinition,
  names: readonly Name[],
  hasExplicitIds: boolean,
): ColumnDefinition[] {
  const given =
    names.length > 0
      ? columnsNamed(table, names)
      : table.columns.filter(({ identity }) => hasExplicitIds || !identity || identity.byDefault);
  return given.map((column, at) => {
    if (!hasExplicitIds) refuseIfGenerated(column, names[at]?.offset);
    return { ...column, identity: undefined };
  });
}
