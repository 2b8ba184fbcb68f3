// GRANT and REVOKE on the database, attachments, schemas, tables and views.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { sameGrants, supportedGrants, withGrants, withoutGrants } from '../../access/grant-list.ts';
import {
  permissionsOf,
  privilegesOn,
  type Securable,
  THE_DATABASE,
} from '../../access/permissions.ts';
import { denied, type Rights } from '../../access/rights.ts';
import type {
  Grant,
  PermissionsDefinition,
  Privilege,
  RoleId,
} from '../../catalog/access-objects.ts';
import { wrongKind } from '../../session/names.ts';
import type { AccessAs, GrantTarget, PrivilegeChange } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { granteesOf } from './role-names.ts';

export function changePrivileges(
  { target, change }: AccessAs<'privileges'>,
  context: StatementContext,
): void {
  const { rights, transaction } = context;
  const objects = objectsOf(target, context);
  const grantees = granteesOf(change, context);
  for (const object of objects) {
    const { kind, name } = object;
    if (!rights.sees(object)) throw denied(`permission denied for ${kind} ${name}`);
    const permissions = permissionsOf(transaction.catalog, object);
    const wanted = change.privileges === 'all' ? privilegesOn(kind) : change.privileges;
    refuseUnfit(wanted, object);
    const { grantor, privileges } = bestGrantor(rights, object, permissions, wanted);
    if (privileges.length < (change.privileges === 'all' ? 1 : wanted.length)) {
      const some = privileges.length === 0 ? 'no' : 'not all';
      const done = change.verb === 'grant' ? 'were granted' : 'could be revoked';
      context.passOver(denied(`${some} privileges ${done} for "${name}"`));
    }
    const grants = changed(permissions, grantsOf(grantor, grantees, privileges, change), change);
    if (!sameGrants(grants, permissions.grants)) transaction.put({ ...permissions, grants });
  }
}

function refuseUnfit(wanted: readonly Privilege[], { kind, name }: Securable): void {
  const fit = privilegesOn(kind);
  const unfit = wanted.find((privilege) => !fit.includes(privilege));
  if (!unfit) return;
  const message = `invalid privilege type ${unfit.toUpperCase()} for ${kind} "${name}"`;
  const hint = `It has ${fit.join(', ').toUpperCase()}.`;
  throw new ShoalError('invalidGrantOperation', message, { hint });
}

export function grantsOf(
  grantor: RoleId,
  grantees: readonly RoleId[],
  privileges: readonly Privilege[],
  { isOption: isGrantable }: PrivilegeChange,
): Grant[] {
  return grantees.flatMap((grantee) =>
    privileges.map((privilege) => ({ grantee, grantor, privilege, isGrantable })),
  );
}

function objectsOf(target: GrantTarget, { names }: StatementContext): Securable[] {
  switch (target.on) {
    case 'database':
      return target.names.map((name) => names.attachment(name) ?? THE_DATABASE);
    case 'schemas':
      return target.names.map((name) => names.schema(name));
    case 'allTables':
      return target.names
        .flatMap((schema) => names.schemasFor({ schema }).at(0) ?? names.schema(schema).name)
        .flatMap((schema) => names.relationsIn(schema))
        .filter((relation) => relation.kind !== 'system');
    case 'tables':
      return target.names.map((name) => {
        const relation = names.relation(name);
        if (relation.kind !== 'system') return relation;
        throw wrongKind(relation, 'table', name, 'Every user can read it, and sees its own part.');
      });
  }
}

/** Of the roles that the user acts as, the one that can pass on the most of these. */
function bestGrantor(
  rights: Rights,
  object: Securable,
  { owner, grants }: PermissionsDefinition,
  wanted: readonly Privilege[],
): { grantor: RoleId; privileges: readonly Privilege[] } {
  const asOwner = { grantor: owner, privileges: wanted };
  if (rights.isAdministrator) return asOwner;
  return [...rights.roles.inheritedBy(rights.user)]
    .map((grantor) => {
      if (grantor === rights.ownerOf(object)) return asOwner;
      const options = grants.filter((grant) => grant.grantee === grantor && grant.isGrantable);
      const privileges = wanted.filter((each) => options.some((it) => it.privilege === each));
      return { grantor, privileges };
    })
    .reduce((best, each) => (each.privileges.length > best.privileges.length ? each : best));
}

function changed(
  { owner, grants }: PermissionsDefinition,
  named: readonly Grant[],
  { verb, cascade }: PrivilegeChange,
): Grant[] {
  if (verb === 'grant') {
    for (const grant of named) if (grant.isGrantable) refuseCircle(grant, grants, owner);
    return withGrants(grants, named);
  }
  const left = withoutGrants(grants, named);
  const supported = supportedGrants(left, owner);
  if (cascade || supported.length === left.length) return supported;
  throw new ShoalError('dependentObjectsStillExist', 'dependent privileges exist', {
    hint: 'Use CASCADE to revoke them too.',
  });
}

function refuseCircle(grant: Grant, grants: readonly Grant[], owner: RoleId): void {
  const others = grants.filter(({ grantee }) => grantee !== grant.grantee);
  if (grant.grantee === owner || supportedGrants([...others, grant], owner).includes(grant)) return;
  const message = 'grant options cannot be granted back to your own grantor';
  throw new ShoalError('invalidGrantOperation', message);
}
