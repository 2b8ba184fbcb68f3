import type { FromItem } from '../../bind/bind-join.ts';
import type { Binder } from '../../bind/binder.ts';
import { namedColumns } from '../../bind/relation.ts';
import type { Scope } from '../../bind/scope.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Column, ColumnId } from '../../plan/expr.ts';
import type { Scan } from '../../plan/plan.ts';
import { warehouseSource } from '../../sources/iceberg/warehouse-source.ts';
import type { Name } from '../../sql/ast.ts';
import type { TableContents } from '../../tables/table-change.ts';
import type { RowId } from './plan-write.ts';

/** What binding a statement that changes a table starts from. */
export interface Changing {
  readonly binder: Binder;
  /** With the statement's common tables. */
  readonly outer: Scope;
  readonly table: TableDefinition;
  /** Gathers the columns that hold the table's present values. To name one needs SELECT. */
  readonly oldValues: Set<ColumnId>;
}

/** The same, if the statement reads that table's rows to change them. */
export interface Modifying extends Changing {
  readonly contents: TableContents;
  readonly bucketCount: number;
  /** What the statement calls the table. */
  readonly name: Name;
  /** Absent if `name` is an alias. */
  readonly schema?: string;
}

export interface TargetScan extends FromItem {
  readonly plan: Scan;
  /** One for each of the table's. */
  readonly values: readonly Column[];
  readonly row: RowId;
}

/**
 * The table as it was before the statement, with the place of each row. If it is to replace a
 * `plain` scan of the table, it takes that one's column ids.
 */
export function scanTarget(modifying: Modifying, plain?: Scan): TargetScan {
  const { binder, table, contents, bucketCount, name, schema } = modifying;
  const source = warehouseSource(table, contents, { bucketCount, rowIds: true });
  const columns = source.columns.map(
    (each, field) => plain?.columns[field] ?? { ...binder.ids.column(each.name, each.type), field },
  );
  const values = columns.slice(0, table.columns.length);
  for (const [at, { id }] of values.entries()) binder.widths.declare(id, table.columns[at]);
  for (const { id } of values) modifying.oldValues.add(id);
  const [file, position] = columns.slice(values.length).map(columnRef);
  return {
    plan: { kind: 'scan', source, columns },
    columns: namedColumns(values, name.text).map((column) => ({ ...column, schema })),
    tables: [{ ...name, schema }],
    values,
    row: { files: contents.files, file, position },
  };
}
