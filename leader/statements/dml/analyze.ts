import { scanOf } from '../../bind/relation.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { fieldsOf } from '../../catalog/stored-columns.ts';
import { warehouseSource } from '../../sources/iceberg/warehouse-source.ts';
import type { Analyze } from '../../sql/ast-dml.ts';
import { NO_FILES } from '../../tables/table-change.ts';
import { maintainedTables } from '../access/maintained.ts';
import { columnsNamed } from '../column-names.ts';
import type { StatementContext } from '../context.ts';
import { writeFiles } from './run-write.ts';

/** A table has one sketch, of the same rows in every column, so all its columns are read. */
export async function analyze({ tables }: Analyze, context: StatementContext): Promise<void> {
  const named = tables.map(({ name, columns }) => {
    const table = context.findTable(name);
    columnsNamed(table, columns);
    return table;
  });
  for (const table of maintainedTables(named, 'analyze', context)) {
    await analyzeTable(table, context);
  }
}

async function analyzeTable(table: TableDefinition, context: StatementContext): Promise<void> {
  const { transaction, ids } = context;
  const contents = await transaction.contents(table);
  if (contents.files.length === 0) return;
  const { bucketCount } = transaction;
  const query = scanOf(warehouseSource(table, contents, { bucketCount }), ids);
  const columns = query.output.map(({ id }) => id);
  const { targets } = await writeFiles(context, {
    query,
    numberings: [],
    targets: [{ kind: 'analyze', name: table.name, fields: fieldsOf(table.columns), columns }],
  });
  const [{ sketch }] = targets;
  transaction.change(table, { kind: 'analyze', ...NO_FILES, sketch });
}
