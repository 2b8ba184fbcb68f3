import {
  ADMIN,
  type Grant,
  type PermissionsDefinition,
  PRIVILEGES,
  type Privilege,
  PUBLIC,
  permissionsId,
  type RoleId,
} from '../catalog/access-objects.ts';
import { DATABASE, DEFAULT_SCHEMA, TEMPORARY_SCHEMA } from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';

/** What has an owner and grants. The definitions of attachments, schemas, tables and views are such. */
export interface Securable {
  readonly kind: 'database' | 'attachment' | 'schema' | 'table' | 'view';
  readonly id: string;
  readonly name: string;
  readonly schema?: string;
}

export const THE_DATABASE: Securable = { kind: 'database', id: 'database', name: DATABASE };

export function privilegesOn(kind: Securable['kind']): readonly Privilege[] {
  return PRIVILEGES[kind === 'view' ? 'table' : kind];
}

export function ownersGrants(kind: Securable['kind'], owner: RoleId): Grant[] {
  return privilegesOn(kind).map((privilege) => plainGrant(privilege, owner, owner));
}

export function permissionsOf(catalog: CatalogView, object: Securable): PermissionsDefinition {
  const id = permissionsId(object.id);
  const stored = catalog.get(id);
  if (stored?.kind === 'permissions') return stored;
  const everyones = openToAll(object).map((privilege) => plainGrant(privilege, PUBLIC, ADMIN));
  const grants = [...ownersGrants(object.kind, ADMIN), ...everyones];
  const isTemporary = object.schema === TEMPORARY_SCHEMA || undefined;
  return { kind: 'permissions', id, name: object.id, isTemporary, owner: ADMIN, grants };
}

/** As in a new database of PostgreSQL 15. */
function openToAll({ kind, name }: Securable): Privilege[] {
  if (kind === 'database') return ['temporary', 'connect'];
  return kind === 'schema' && name === DEFAULT_SCHEMA ? ['usage'] : [];
}

function plainGrant(privilege: Privilege, grantee: RoleId, grantor: RoleId): Grant {
  return { grantee, grantor, privilege, isGrantable: false };
}
