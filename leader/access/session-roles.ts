import type { RoleId } from '../catalog/access-objects.ts';
import type { Login } from './logins.ts';

/** Whom a session acts as. Immutable, so that a rollback can put it back. */
export interface SessionRoles {
  readonly login: RoleId;
  /** `session_user`, which SET SESSION AUTHORIZATION changes. */
  readonly session: RoleId;
  /** `current_user`, which SET ROLE changes. */
  readonly current: RoleId;
}

export function rolesAtLogin({ role }: Login): SessionRoles {
  return { login: role, session: role, current: role };
}
