import {
  BOOLEAN,
  INTEGER,
  TEXT_LIST,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import { aclItems } from '../../../postgres/acl.ts';
import type { PgRole } from '../../../postgres/objects.ts';
import { OIDS } from '../../../postgres/oids.ts';
import { always, type SystemState, systemTable } from '../system-table.ts';

const HIDDEN = '********';

const roles = ({ postgres }: SystemState) => [...postgres.objects.roles.values()];
const validUntil = ({ definition: { validUntilMs: ms } }: PgRole) =>
  ms === undefined ? null : BigInt(ms) * 1000n;

const PG_ROLES = systemTable('pg_roles', roles, [
  ['rolname', VARCHAR, ({ name }) => name],
  ['rolsuper', BOOLEAN, ({ definition }) => definition.isAdministrator],
  ['rolinherit', BOOLEAN, ({ definition }) => definition.inherits],
  ['rolcreaterole', BOOLEAN, ({ definition }) => definition.createsRoles],
  ['rolcreatedb', BOOLEAN, ({ definition }) => definition.createsDatabases],
  ['rolcanlogin', BOOLEAN, ({ definition }) => definition.canLogin],
  ...always(BOOLEAN, false, 'rolreplication'),
  ['rolconnlimit', INTEGER, ({ definition }) => definition.connectionLimit ?? -1],
  ...always(VARCHAR, HIDDEN, 'rolpassword'),
  ['rolvaliduntil', TIMESTAMPTZ, validUntil],
  ...always(BOOLEAN, false, 'rolbypassrls'),
  ...always(TEXT_LIST, null, 'rolconfig'),
  ['oid', INTEGER, ({ oid }) => oid],
]);

const PG_USER = systemTable(
  'pg_user',
  (state) => roles(state).filter(({ definition }) => definition.canLogin),
  [
    ['usename', VARCHAR, ({ name }) => name],
    ['usesysid', INTEGER, ({ oid }) => oid],
    ['usecreatedb', BOOLEAN, ({ definition }) => definition.createsDatabases],
    ['usesuper', BOOLEAN, ({ definition }) => definition.isAdministrator],
    ...always(BOOLEAN, false, 'userepl usebypassrls'),
    ...always(VARCHAR, HIDDEN, 'passwd'),
    ['valuntil', TIMESTAMPTZ, validUntil],
    ...always(TEXT_LIST, null, 'useconfig'),
  ],
);

function membersOf({ definition: { id } }: PgRole, state: SystemState): number[] {
  const members = roles(state).filter(({ definition }) =>
    definition.memberOf.some(({ role }) => role === id),
  );
  return members.map(({ oid }) => oid);
}

const PG_GROUP = systemTable(
  'pg_group',
  (state) => roles(state).filter(({ definition }) => !definition.canLogin),
  [
    ['groname', VARCHAR, ({ name }) => name],
    ['grosysid', INTEGER, ({ oid }) => oid],
    ['grolist', { kind: 'list', element: INTEGER }, membersOf],
  ],
);

const PG_AUTH_MEMBERS = systemTable(
  'pg_auth_members',
  (state) =>
    roles(state).flatMap(({ oid, definition }) =>
      definition.memberOf.map((each) => ({ ...each, oid })),
    ),
  [
    ['roleid', INTEGER, ({ role }, { postgres }) => postgres.roleOid(role)],
    ['member', INTEGER, ({ oid }) => oid],
    ...always(INTEGER, OIDS.administrator, 'grantor'),
    ['admin_option', BOOLEAN, ({ isAdmin }) => isAdmin],
  ],
);

function schemaOid(id: string | undefined, { postgres }: SystemState): number | undefined {
  if (id === undefined) return 0;
  return [...postgres.objects.schemas.values()].find(({ definition }) => definition?.id === id)
    ?.oid;
}

const PG_DEFAULT_ACL = systemTable(
  'pg_default_acl',
  (state) =>
    roles(state)
      .flatMap(({ oid, definition }) => definition.defaults.map((each) => ({ ...each, oid })))
      .filter(({ schema }) => schemaOid(schema, state) !== undefined),
  [
    ['defaclrole', INTEGER, ({ oid }) => oid],
    ['defaclnamespace', INTEGER, ({ schema }, state) => schemaOid(schema, state)],
    ['defaclobjtype', VARCHAR, ({ on }) => (on === 'table' ? 'r' : 'n')],
    ['defaclacl', TEXT_LIST, ({ grants }, { postgres }) => aclItems(postgres, grants)],
  ],
);

export const ROLE_TABLES = [PG_ROLES, PG_USER, PG_GROUP, PG_AUTH_MEMBERS, PG_DEFAULT_ACL];
