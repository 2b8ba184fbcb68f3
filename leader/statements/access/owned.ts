// Changes of owner, and all that a role owns or was granted.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { handedOver, supportedGrants } from '../../access/grant-list.ts';
import { permissionsOf, type Securable, THE_DATABASE } from '../../access/permissions.ts';
import { denied } from '../../access/rights.ts';
import { Roles } from '../../access/roles.ts';
import {
  ADMIN,
  type RoleDefinition,
  type RoleId,
  rolesNamedBy,
} from '../../catalog/access-objects.ts';
import { allRelations } from '../../catalog/catalog-view.ts';
import type { Relation, SchemaDefinition } from '../../catalog/objects.ts';
import type { CatalogView } from '../../catalog/transaction.ts';
import type { AccessAs, RoleName } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { dropRelations } from '../ddl/dependents.ts';
import { dropSchema } from '../ddl/schemas.ts';
import { reviseDefaults } from './defaults.ts';
import { roleNamed } from './role-names.ts';

type Ownable = Relation | SchemaDefinition;

function ownables(catalog: CatalogView): Ownable[] {
  return [...allRelations(catalog), ...catalog.all('schema')];
}

function securables(catalog: CatalogView): Securable[] {
  return [THE_DATABASE, ...catalog.all('attachment'), ...ownables(catalog)];
}

export function changeOwner(object: Ownable, to: RoleDefinition, context: StatementContext): void {
  const { rights, names, transaction } = context;
  const permissions = permissionsOf(transaction.catalog, object);
  if (permissions.owner === to.id) return;
  if (!rights.isAdministrator) {
    rights.checkOwner(object);
    rights.checkMember(to);
    const home = object.kind === 'schema' ? undefined : names.schemaOf(object);
    if (home) rights.of(to.id).check('create', home);
    else if (object.kind === 'schema') rights.check('create', THE_DATABASE);
  }
  const grants = handedOver(permissions.grants, permissions.owner, to.id);
  transaction.put({ ...permissions, owner: to.id, grants });
}

export function reassignOwned(
  { owners, to }: AccessAs<'reassignOwned'>,
  context: StatementContext,
): void {
  const heir = roleNamed(to, context);
  const objects = ownedBy(ownRoles(owners, context), context);
  if (!context.rights.actsAs(heir.id)) throw denied('permission denied to reassign objects');
  for (const object of objects) changeOwner(object, heir, context);
}

export function dropOwned(
  { owners, cascade }: AccessAs<'dropOwned'>,
  context: StatementContext,
): void {
  const { transaction, rights } = context;
  const ids = ownRoles(owners, context);
  const objects = ownedBy(ids, context);
  const relations = objects.filter((object) => object.kind !== 'schema');
  dropRelations(transaction, relations, cascade ? 'cascade' : 'restrict');
  for (const object of objects) if (object.kind === 'schema') dropSchema(object, cascade, context);

  const stays = ({ grantee }: { readonly grantee: RoleId }) => !ids.includes(grantee);
  const { catalog } = transaction;
  for (const object of securables(catalog)) {
    const permissions = permissionsOf(catalog, object);
    if (!rights.owns(object) || !rolesNamedBy(permissions).some((id) => ids.includes(id))) continue;
    const grants = supportedGrants(permissions.grants.filter(stays), permissions.owner);
    transaction.put({ ...permissions, grants, paths: permissions.paths?.filter(stays) });
  }
  reviseDefaults(transaction, ({ grants }, { id }) =>
    ids.includes(id) ? undefined : grants.filter(stays),
  );
}

/** A role cannot be dropped while anything but a membership names it. */
export function refuseIfNeeded(role: RoleDefinition, catalog: CatalogView): void {
  const names = (object: Securable) =>
    rolesNamedBy(permissionsOf(catalog, object)).includes(role.id);
  const object = securables(catalog).find(names);
  const creator = new Roles(catalog)
    .all()
    .find(({ id, defaults }) =>
      defaults.some(({ grants }) => id === role.id || grants.some((it) => it.grantee === role.id)),
    );
  const need = object
    ? `it owns or has privileges on ${object.kind} "${object.name}"`
    : creator && `the default privileges of "${creator.name}" name it`;
  if (!need) return;
  throw new ShoalError(
    'dependentObjectsStillExist',
    `role "${role.name}" cannot be dropped: ${need}`,
    {
      hint: 'REASSIGN OWNED BY hands its objects on, and DROP OWNED BY takes its privileges away.',
    },
  );
}

function ownRoles(owners: readonly RoleName[], context: StatementContext): RoleId[] {
  return owners.map((name) => {
    const { id } = roleNamed(name, context);
    const { offset } = name;
    if (!context.rights.actsAs(id))
      throw denied(`permission denied for the objects of "${name.text}"`, { offset });
    if (id !== ADMIN) return id;
    const message = 'the objects of the built-in administrator must be named one by one';
    throw new ShoalError('dependentObjectsStillExist', message, { offset });
  });
}

function ownedBy(
  ids: readonly RoleId[],
  { transaction: { catalog } }: StatementContext,
): Ownable[] {
  return ownables(catalog).filter((object) => ids.includes(permissionsOf(catalog, object).owner));
}
