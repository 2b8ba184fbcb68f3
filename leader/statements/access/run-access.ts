import type { AccessStatement } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { changeDefaults } from './defaults.ts';
import { changeMembership } from './membership.ts';
import { changeOwner, dropOwned, reassignOwned } from './owned.ts';
import { changePaths } from './paths.ts';
import { changePrivileges } from './privileges.ts';
import { ownerNamed } from './role-names.ts';
import { alterRole, createRole, dropRoles, renameRole } from './roles.ts';

export async function runAccess(
  statement: AccessStatement,
  context: StatementContext,
): Promise<void> {
  switch (statement.action) {
    case 'createRole':
      return createRole(statement, context);
    case 'alterRole':
      return alterRole(statement, context);
    case 'renameRole':
      return renameRole(statement, context);
    case 'dropRole':
      return dropRoles(statement, context);
    case 'membership':
      return changeMembership(statement, context);
    case 'privileges':
      return changePrivileges(statement, context);
    case 'paths':
      return changePaths(statement, context);
    case 'defaults':
      return changeDefaults(statement, context);
    case 'schemaOwner':
      return changeOwner(
        context.names.schema(statement.name),
        ownerNamed(statement.to, context),
        context,
      );
    case 'reassignOwned':
      return reassignOwned(statement, context);
    case 'dropOwned':
      return dropOwned(statement, context);
  }
}
