import { VARCHAR } from '../../../../shared/types/sql-type.ts';
import { type Grant, PUBLIC, type RoleId } from '../../../catalog/access-objects.ts';
import type { PgRelation } from '../../../postgres/objects.ts';
import type { SystemColumn, SystemState } from '../system-table.ts';
import { nameColumns, standardTable, yesOrNo } from './standard-table.ts';

interface TableGrant extends Grant {
  readonly table: PgRelation;
  readonly owner: RoleId;
}

/** Those that the user's roles gave or were given, and perhaps those to everyone. */
function tableGrants({ postgres, rights }: SystemState, withPublic: boolean): TableGrant[] {
  const concerns = ({ grantor, grantee }: Grant) =>
    rights.actsAs(grantor) || (grantee === PUBLIC ? withPublic : rights.actsAs(grantee));
  const { tables, views } = postgres.objects;
  return [...tables, ...views].flatMap((table) => {
    const { owner, grants } = postgres.permissionsOf(table.definition);
    return grants.filter(concerns).map((grant) => ({ ...grant, table, owner }));
  });
}

const roleName = (id: RoleId, { rights }: SystemState) =>
  id === PUBLIC ? 'PUBLIC' : rights.roles.get(id)?.name;

const goesToOwner = ({ grantee, owner }: TableGrant, { rights }: SystemState) =>
  grantee !== PUBLIC && rights.of(grantee).actsAs(owner);

const GRANT_COLUMNS: readonly SystemColumn<TableGrant>[] = [
  ['grantor', VARCHAR, ({ grantor }, state) => roleName(grantor, state)],
  ['grantee', VARCHAR, ({ grantee }, state) => roleName(grantee, state)],
  ...nameColumns('table', ({ table }: TableGrant) => table),
  ['privilege_type', VARCHAR, ({ privilege }) => privilege.toUpperCase()],
  ['is_grantable', VARCHAR, (it, state) => yesOrNo(it.isGrantable || goesToOwner(it, state))],
  ['with_hierarchy', VARCHAR, ({ privilege }) => yesOrNo(privilege === 'select')],
];

export const STANDARD_PRIVILEGE_TABLES = [
  standardTable('table_privileges', (state) => tableGrants(state, true), GRANT_COLUMNS),
  standardTable('role_table_grants', (state) => tableGrants(state, false), GRANT_COLUMNS),
  standardTable(
    'enabled_roles',
    ({ rights }) => rights.roles.all().filter(({ id }) => rights.actsAs(id)),
    [['role_name', VARCHAR, ({ name }) => name]],
  ),
];
