// Redshift's views of grants, and their like for attachments and paths. A user sees its own, and its
// objects'.

import { BOOLEAN, VARCHAR } from '../../../shared/types/sql-type.ts';
import { permissionsOf, type Securable, THE_DATABASE } from '../../access/permissions.ts';
import type { Rights } from '../../access/rights.ts';
import { PUBLIC, type RoleId } from '../../catalog/access-objects.ts';
import { allRelations } from '../../catalog/catalog-view.ts';
import { type SystemState, systemTable } from './system-table.ts';

interface Shown {
  readonly grantee: RoleId;
  readonly privilege: string;
}

function identityOf({ roles }: Rights, id: RoleId): { name: string; type: string } {
  const role = roles.get(id);
  if (!role) return { name: PUBLIC, type: PUBLIC };
  return { name: role.name, type: role.canLogin ? 'user' : 'role' };
}

function shown<Item extends Shown>(grants: readonly Item[], object: Securable, rights: Rights) {
  return grants
    .filter(({ grantee }) => grantee === PUBLIC || rights.actsAs(grantee) || rights.owns(object))
    .map((grant) => ({ ...grant, identity: identityOf(rights, grant.grantee) }));
}

function grantsOn<Item extends Securable>(
  objects: readonly Item[],
  { transaction, rights }: SystemState,
) {
  return objects.flatMap((object) => {
    const { grants, owner } = permissionsOf(transaction.catalog, object);
    const given = grants.filter(({ grantee }) => grantee !== owner);
    return shown(given, object, rights).map((grant) => ({ ...grant, object }));
  });
}

type Row = ReturnType<typeof shown<Shown>>[number];

const GRANT_COLUMNS = [
  ['privilege_type', VARCHAR, ({ privilege }: Row) => privilege.toUpperCase()],
  ['identity_name', VARCHAR, ({ identity }: Row) => identity.name],
  ['identity_type', VARCHAR, ({ identity }: Row) => identity.type],
] as const;

export const SVV_PRIVILEGE_TABLES = [
  systemTable(
    'svv_relation_privileges',
    (state) => grantsOn(allRelations(state.transaction.catalog), state),
    [
      ['namespace_name', VARCHAR, ({ object }) => object.schema],
      ['relation_name', VARCHAR, ({ object }) => object.name],
      ...GRANT_COLUMNS,
      ['admin_option', BOOLEAN, ({ isGrantable }) => isGrantable],
    ],
  ),
  systemTable(
    'svv_schema_privileges',
    (state) => grantsOn(state.transaction.catalog.all('schema'), state),
    [
      ['namespace_name', VARCHAR, ({ object }) => object.name],
      ...GRANT_COLUMNS,
      ['admin_option', BOOLEAN, ({ isGrantable }) => isGrantable],
    ],
  ),
  systemTable(
    'svv_attachment_privileges',
    (state) => grantsOn(state.transaction.catalog.all('attachment'), state),
    [
      ['database_name', VARCHAR, ({ object }) => object.name],
      ...GRANT_COLUMNS,
      ['admin_option', BOOLEAN, ({ isGrantable }) => isGrantable],
    ],
  ),
  systemTable(
    'svv_path_privileges',
    ({ transaction, rights }) =>
      shown(permissionsOf(transaction.catalog, THE_DATABASE).paths ?? [], THE_DATABASE, rights),
    [['path', VARCHAR, ({ prefix }) => prefix], ...GRANT_COLUMNS],
  ),
];
