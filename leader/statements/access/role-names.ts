import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BUILT_IN_ADMIN, Roles } from '../../access/roles.ts';
import { PUBLIC, type RoleDefinition, type RoleId } from '../../catalog/access-objects.ts';
import type { Granting, RoleName } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';

/** As the transaction has it now, with the statement's own changes. */
export function roleNamed(
  name: RoleName,
  { transaction, acting }: StatementContext,
): RoleDefinition {
  const roles = new Roles(transaction.catalog);
  return (name.standsFor && roles.get(acting[name.standsFor])) ?? roles.named(name);
}

/** Where any user name logs in as the administrator, it also stands for it as an owner. */
export function ownerNamed(name: RoleName, context: StatementContext): RoleDefinition {
  const isStranger = !name.standsFor && !context.rights.roles.find(name.text);
  const text = isStranger && context.logins.isOpen ? BUILT_IN_ADMIN.name : name.text;
  return roleNamed({ ...name, text }, context);
}

export function granteesOf(
  { grantees, verb, isOption }: Granting,
  context: StatementContext,
): RoleId[] {
  return grantees.map((name) => {
    if (name.text !== PUBLIC) return roleNamed(name, context).id;
    if (verb === 'revoke' || !isOption) return PUBLIC;
    const message = 'grant options can only be granted to roles';
    throw new ShoalError('invalidGrantOperation', message, { offset: name.offset });
  });
}
