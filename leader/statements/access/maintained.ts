import { denied } from '../../access/rights.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import type { StatementContext } from '../context.ts';

/** The tables that VACUUM or ANALYZE works on: of those named, or else of all, the user's own. */
export function maintainedTables(
  named: readonly TableDefinition[],
  verb: 'vacuum' | 'analyze',
  { transaction, rights, passOver }: StatementContext,
): TableDefinition[] {
  for (const { name } of named.filter((table) => !rights.owns(table))) {
    passOver(denied(`skipping "${name}": only its owner can ${verb} it`));
  }
  const tables = named.length > 0 ? named : transaction.catalog.all('table');
  return tables.filter((table) => rights.owns(table));
}
