import type { Truncate } from '../../sql/ast-ddl.ts';
import { NO_FILES } from '../../tables/table-change.ts';
import type { StatementContext } from '../context.ts';

/** It is a change like any other: it can be rolled back, and the old rows keep their snapshot. */
export function truncate(statement: Truncate, context: StatementContext): void {
  for (const name of statement.tables) {
    context.transaction.change(context.findTable(name, 'truncate'), {
      kind: 'overwrite',
      ...NO_FILES,
    });
  }
}
