// Who there is, and who may do what. It is stored as JSON, as all of the catalog is.

/** Random, but for the two below. */
export type RoleId = string;

/** The administrator that every warehouse has. It is stored only once it is altered. */
export const ADMIN: RoleId = 'admin';
/** As a grantee: every role. */
export const PUBLIC: RoleId = 'public';

export const PRIVILEGES = {
  table: ['insert', 'select', 'update', 'delete', 'truncate', 'references', 'trigger'],
  schema: ['usage', 'create'],
  database: ['create', 'temporary', 'connect'],
  attachment: ['select', 'insert', 'create'],
} as const;

export type Privilege = (typeof PRIVILEGES)[keyof typeof PRIVILEGES][number];

export interface Grant {
  readonly grantee: RoleId;
  readonly grantor: RoleId;
  readonly privilege: Privilege;
  /** WITH GRANT OPTION. */
  readonly isGrantable: boolean;
}

export interface PathGrant {
  readonly grantee: RoleId;
  /** A folder or an address, absolute and with a last slash. */
  readonly prefix: string;
  readonly privilege: 'read' | 'write';
}

/** What ALTER DEFAULT PRIVILEGES has said of the objects that a role will create. */
export interface DefaultGrants {
  readonly on: 'table' | 'schema';
  /** The id of a schema, where these add to those that name none. */
  readonly schema?: string;
  readonly grants: readonly Grant[];
}

export interface RoleMembership {
  readonly role: RoleId;
  /** WITH ADMIN OPTION. */
  readonly isAdmin: boolean;
}

/** A user, a role or a group: a user is a role that can log in. */
export interface RoleDefinition {
  readonly kind: 'role';
  readonly id: RoleId;
  readonly name: string;
  readonly canLogin: boolean;
  /** SUPERUSER. */
  readonly isAdministrator: boolean;
  readonly createsRoles: boolean;
  /** Recorded, with no effect: there is one database. */
  readonly createsDatabases: boolean;
  /** Whether it has the privileges of its roles without SET ROLE. */
  readonly inherits: boolean;
  /** The SCRAM verifier of its password. It is never shown. */
  readonly verifier?: string;
  readonly validUntilMs?: number;
  readonly connectionLimit?: number;
  readonly memberOf: readonly RoleMembership[];
  readonly defaults: readonly DefaultGrants[];
}

/**
 * An object's owner and grants. They are kept apart from its definition, so that a GRANT conflicts
 * with no writer. An object that has none is the administrator's.
 */
export interface PermissionsDefinition {
  readonly kind: 'permissions';
  readonly id: string;
  /** The id of the object. */
  readonly name: string;
  readonly isTemporary?: boolean;
  readonly owner: RoleId;
  /** The owner's own are among them. */
  readonly grants: readonly Grant[];
  /** Of the database. */
  readonly paths?: readonly PathGrant[];
}

export function permissionsId(objectId: string): string {
  return `permissions/${objectId}`;
}

/** The roles that must exist for as long as it does. */
export function rolesNamedBy(object: RoleDefinition | PermissionsDefinition): RoleId[] {
  const isRole = object.kind === 'role';
  const grants = isRole ? object.defaults.flatMap((each) => each.grants) : object.grants;
  const others = isRole
    ? object.memberOf.map(({ role }) => role)
    : [object.owner, ...(object.paths ?? []).map(({ grantee }) => grantee)];
  return [...others, ...grants.flatMap(({ grantee, grantor }) => [grantee, grantor])];
}
