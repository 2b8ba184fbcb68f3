// What a new object is granted, and ALTER DEFAULT PRIVILEGES.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { sameGrants, withGrants, withoutGrants } from '../../access/grant-list.ts';
import { ownersGrants, permissionsOf, privilegesOn } from '../../access/permissions.ts';
import { Roles } from '../../access/roles.ts';
import {
  ADMIN,
  type DefaultGrants,
  type Grant,
  type RoleDefinition,
} from '../../catalog/access-objects.ts';
import type { Relation, SchemaDefinition } from '../../catalog/objects.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import type { ChangeDefaults } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { grantsOf } from './privileges.ts';
import { granteesOf, roleNamed } from './role-names.ts';

type Scope = Omit<DefaultGrants, 'grants'>;

function entryOf({ defaults }: RoleDefinition, { on, schema }: Scope): DefaultGrants | undefined {
  return defaults.find((each) => each.on === on && each.schema === schema);
}

/** Before any ALTER DEFAULT PRIVILEGES. */
function initialGrants({ id }: RoleDefinition, { on, schema }: Scope): Grant[] {
  return schema === undefined ? ownersGrants(on, id) : [];
}

function defaultGrants(role: RoleDefinition, scope: Scope): readonly Grant[] {
  return entryOf(role, scope)?.grants ?? initialGrants(role, scope);
}

/** Gives an object that has just been made its owner, and that owner's default grants. */
export function adopt(
  object: Relation | SchemaDefinition,
  { transaction, rights, names }: StatementContext,
  owner = rights.user,
): void {
  const on = object.kind === 'schema' ? 'schema' : 'table';
  const schema = object.kind === 'schema' ? undefined : names.schemaOf(object)?.id;
  const inSchema = schema === undefined ? [] : defaultGrants(owner, { on, schema });
  const grants = withGrants(defaultGrants(owner, { on }), inSchema);
  // Nothing need be stored, so a warehouse without users stays in the first format.
  if (owner.id === ADMIN && sameGrants(grants, ownersGrants(on, ADMIN))) return;
  transaction.put({ ...permissionsOf(transaction.catalog, object), owner: owner.id, grants });
}

export function changeDefaults(statement: ChangeDefaults, context: StatementContext): void {
  const { on, change } = statement;
  const { rights, names, transaction } = context;
  if (on === 'schema' && statement.schemas.length > 0) {
    throw new ShoalError('invalidGrantOperation', 'IN SCHEMA cannot go with ON SCHEMAS');
  }
  const grantees = granteesOf(change, context);
  const privileges = change.privileges === 'all' ? privilegesOn(on) : change.privileges;
  const self = { text: rights.user.name, offset: 0 };
  for (const name of statement.creators.length > 0 ? statement.creators : [self]) {
    rights.checkMember(roleNamed(name, context), name.offset);
    const schemas = statement.schemas.map((each) => names.schema(each).id);
    for (const schema of schemas.length > 0 ? schemas : [undefined]) {
      const role = roleNamed(name, context);
      const scope = { on, schema };
      const named = grantsOf(role.id, grantees, privileges, change);
      const apply = change.verb === 'grant' ? withGrants : withoutGrants;
      const grants = apply(defaultGrants(role, scope), named);
      const others = role.defaults.filter((each) => each !== entryOf(role, scope));
      const isInitial = sameGrants(grants, initialGrants(role, scope));
      transaction.put({
        ...role,
        defaults: isInitial ? others : [...others, { ...scope, grants }],
      });
    }
  }
}

/** `revise` gives what is left of a role's entry, if anything is. */
export function reviseDefaults(
  transaction: Transaction,
  revise: (entry: DefaultGrants, role: RoleDefinition) => readonly Grant[] | undefined,
): void {
  for (const role of new Roles(transaction.catalog).all()) {
    const defaults = role.defaults.flatMap((entry) => {
      const grants = revise(entry, role);
      return grants && !sameGrants(grants, initialGrants(role, entry))
        ? [{ ...entry, grants }]
        : [];
    });
    if (JSON.stringify(defaults) !== JSON.stringify(role.defaults))
      transaction.put({ ...role, defaults });
  }
}
