// Statements about roles, ownership and privileges.

import type { PathGrant, Privilege, RoleDefinition } from '../catalog/access-objects.ts';
import type { Expression, Name, ObjectName } from './ast.ts';

/** A role's name, or `public`. An unquoted CURRENT_USER or SESSION_USER has `standsFor`. */
export interface RoleName extends Name {
  readonly standsFor?: 'current' | 'session';
}

export type RoleFlags = Partial<
  Pick<
    RoleDefinition,
    'canLogin' | 'isAdministrator' | 'createsRoles' | 'createsDatabases' | 'inherits'
  >
>;

/** What is absent was not said, and null takes a password or a limit away. */
export interface RoleOptions {
  readonly flags: RoleFlags;
  readonly password?: Name | null;
  readonly connectionLimit?: number | null;
  readonly validUntil?: Expression;
}

export interface CreateRole {
  readonly action: 'createRole';
  readonly name: Name;
  readonly options: RoleOptions;
  readonly joins: readonly RoleName[];
  readonly members: readonly RoleName[];
  readonly admins: readonly RoleName[];
}

/** What GRANT and REVOKE have in common. */
export interface Granting {
  readonly verb: 'grant' | 'revoke';
  readonly grantees: readonly RoleName[];
  /** WITH GRANT OPTION or ADMIN OPTION; in a REVOKE, only that option goes. */
  readonly isOption: boolean;
}

export interface PrivilegeChange extends Granting {
  readonly privileges: readonly Privilege[] | 'all';
  readonly cascade: boolean;
}

export type GrantTarget =
  | { readonly on: 'tables'; readonly names: readonly ObjectName[] }
  | { readonly on: 'schemas' | 'allTables' | 'database'; readonly names: readonly Name[] };

export interface ChangeDefaults {
  readonly action: 'defaults';
  /** If there are none, the current user. */
  readonly creators: readonly RoleName[];
  readonly schemas: readonly Name[];
  readonly on: 'table' | 'schema';
  readonly change: PrivilegeChange;
}

export type AccessAction =
  | CreateRole
  | { readonly action: 'alterRole'; readonly name: RoleName; readonly options: RoleOptions }
  | { readonly action: 'renameRole'; readonly name: Name; readonly to: Name }
  | { readonly action: 'dropRole'; readonly names: readonly Name[]; readonly ifExists: boolean }
  | (Granting & { readonly action: 'membership'; readonly roles: readonly RoleName[] })
  | {
      readonly action: 'privileges';
      readonly target: GrantTarget;
      readonly change: PrivilegeChange;
    }
  | (Granting & {
      readonly action: 'paths';
      readonly privileges: readonly PathGrant['privilege'][];
      readonly prefixes: readonly Name[];
    })
  | ChangeDefaults
  | { readonly action: 'schemaOwner'; readonly name: Name; readonly to: RoleName }
  | {
      readonly action: 'reassignOwned';
      readonly owners: readonly RoleName[];
      readonly to: RoleName;
    }
  | {
      readonly action: 'dropOwned';
      readonly owners: readonly RoleName[];
      readonly cascade: boolean;
    };

export type AccessAs<Action> = Extract<AccessAction, { action: Action }>;

/** `tag` is what PostgreSQL calls the statement. */
export type AccessStatement = AccessAction & { readonly kind: 'access'; readonly tag: string };

export interface SetRole {
  readonly kind: 'setRole';
  readonly tag: 'SET' | 'RESET';
  /** SET ROLE, or SET SESSION AUTHORIZATION. */
  readonly which: 'current' | 'session';
  /** Without one, it goes back. */
  readonly name?: Name;
  readonly isLocal: boolean;
}
