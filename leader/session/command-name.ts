import type { Statement } from '../sql/ast.ts';

const NAMES: Partial<Record<Statement['kind'], string>> = {
  query: 'SELECT',
  describe: 'SELECT',
  createTableAs: 'SELECT',
  showTables: 'SHOW',
  showDatabases: 'SHOW',
  showSchemas: 'SHOW',
  copyFrom: 'COPY',
  copyTo: 'COPY',
  truncate: 'TRUNCATE TABLE',
  setModes: 'SET',
  empty: '',
};

/** What PostgreSQL calls the statement in its command tag. Most are their kind, in capitals. */
export function commandName(statement: Statement): string {
  switch (statement.kind) {
    case 'transaction':
      if (statement.action === 'lock') return 'LOCK TABLE';
      return statement.action === 'rollbackTo' ? 'ROLLBACK' : statement.action.toUpperCase();
    case 'drop':
    case 'alter':
      return `${statement.kind} ${statement.object}`.toUpperCase();
    case 'access':
    case 'setRole':
      return statement.tag;
    case 'discard':
      return `DISCARD ${statement.target.toUpperCase()}`;
    case 'deallocate':
      return statement.name ? 'DEALLOCATE' : 'DEALLOCATE ALL';
    case 'closeCursor':
      return statement.name ? 'CLOSE CURSOR' : 'CLOSE CURSOR ALL';
    default:
      return NAMES[statement.kind] ?? statement.kind.replace(/[A-Z]/g, ' $&').toUpperCase();
  }
}
