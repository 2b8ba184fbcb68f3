import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { denied, type Rights } from '../../access/rights.ts';
import { Roles } from '../../access/roles.ts';
import type { RoleDefinition, RoleMembership } from '../../catalog/access-objects.ts';
import type { AccessAs, Granting } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { roleNamed } from './role-names.ts';

/** GRANT and REVOKE of roles, and ALTER GROUP. */
export function changeMembership(
  statement: AccessAs<'membership'>,
  context: StatementContext,
): void {
  const { transaction, rights } = context;
  for (const roleName of statement.roles) {
    for (const memberName of statement.grantees) {
      const [member, role] = [memberName, roleName].map((name) => roleNamed(name, context));
      checkAdministers(rights, role);
      if (
        statement.verb === 'grant' &&
        new Roles(transaction.catalog).joinedBy(role).has(member.id)
      ) {
        const message = `role "${role.name}" is a member of role "${member.name}"`;
        throw new ShoalError('invalidGrantOperation', message, { offset: roleName.offset });
      }
      const before = member.memberOf.find((each) => each.role === role.id);
      const isAdmin = optionAfter(statement, before);
      if (isAdmin === before?.isAdmin) continue;
      const others = member.memberOf.filter((each) => each !== before);
      const memberOf = isAdmin === undefined ? others : [...others, { role: role.id, isAdmin }];
      transaction.put({ ...member, memberOf });
    }
  }
}

/** Whether the member then has the admin option. Undefined if it is no member. */
function optionAfter({ verb, isOption }: Granting, before?: RoleMembership): boolean | undefined {
  if (verb === 'grant') return isOption || (before?.isAdmin ?? false);
  return isOption && before ? false : undefined;
}

function checkAdministers(rights: Rights, role: RoleDefinition): void {
  const { user, roles } = rights;
  if (role.isAdministrator) rights.checkAdministrator('alter an administrator');
  if (user.isAdministrator || user.createsRoles) return;
  const memberships = [...roles.joinedBy(user)].flatMap((id) => roles.get(id)?.memberOf ?? []);
  if (memberships.some((each) => each.role === role.id && each.isAdmin)) return;
  throw denied(`must have admin option on role "${role.name}"`);
}
