import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  type PathGrant,
  type Privilege,
  PUBLIC,
  type RoleDefinition,
  type RoleId,
} from '../catalog/access-objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import { permissionsOf, type Securable, THE_DATABASE } from './permissions.ts';
import { Roles } from './roles.ts';

export function denied(message: string, details?: { offset?: number; hint?: string }): ShoalError {
  return new ShoalError('insufficientPrivilege', message, details);
}

/** What one role may do, by PostgreSQL's rules. Each `check` throws 42501. */
export class Rights {
  readonly roles: Roles;
  readonly user: RoleDefinition;
  private readonly held: ReadonlySet<RoleId>;

  constructor(
    private readonly catalog: CatalogView,
    id: RoleId,
  ) {
    this.roles = new Roles(catalog);
    const user = this.roles.get(id);
    if (!user) throw new ShoalError('invalidAuthorization', "the session's role has been dropped");
    this.user = user;
    this.held = this.roles.inheritedBy(user);
  }

  get isAdministrator(): boolean {
    return this.user.isAdministrator;
  }

  of(role: RoleId): Rights {
    return role === this.user.id ? this : new Rights(this.catalog, role);
  }

  ownerOf(object: Securable): RoleId {
    return permissionsOf(this.catalog, object).owner;
  }

  /** Whether it has that role's privileges without SET ROLE. */
  actsAs(role: RoleId): boolean {
    return this.isAdministrator || this.held.has(role);
  }

  isMemberOf(role: RoleId): boolean {
    return this.isAdministrator || this.roles.joinedBy(this.user).has(role);
  }

  owns(object: Securable): boolean {
    return this.actsAs(this.ownerOf(object));
  }

  has(privilege: Privilege, object: Securable): boolean {
    return this.isAdministrator || this.grantsOn(object).some((g) => g.privilege === privilege);
  }

  /** WITH GRANT OPTION, which an owner always has. */
  mayGrant(privilege: Privilege, object: Securable): boolean {
    if (this.owns(object)) return true;
    return this.grantsOn(object).some((g) => g.privilege === privilege && g.isGrantable);
  }

  /** Whether it owns the object or has any privilege on it. */
  sees(object: Securable): boolean {
    return this.owns(object) || this.grantsOn(object).length > 0;
  }

  /** The prefixes that it was granted. An administrator needs none. */
  paths(privilege: PathGrant['privilege']): string[] {
    const { paths = [] } = permissionsOf(this.catalog, THE_DATABASE);
    const own = paths.filter((grant) => grant.privilege === privilege && this.receives(grant));
    return own.map(({ prefix }) => prefix);
  }

  check(privilege: Privilege, object: Securable, offset?: number): void {
    if (this.has(privilege, object)) return;
    const hint = `"${this.user.name}" needs the ${privilege.toUpperCase()} privilege on it.`;
    throw denied(`permission denied for ${object.kind} ${object.name}`, { offset, hint });
  }

  checkOwner(object: Securable, offset?: number): void {
    if (!this.owns(object))
      throw denied(`must be owner of ${object.kind} ${object.name}`, { offset });
  }

  checkMember(role: RoleDefinition, offset?: number): void {
    if (!this.isMemberOf(role.id))
      throw denied(`must be member of role "${role.name}"`, { offset });
  }

  checkAdministrator(action: string, offset?: number): void {
    if (!this.isAdministrator) throw denied(`must be an administrator to ${action}`, { offset });
  }

  private grantsOn(object: Securable) {
    return permissionsOf(this.catalog, object).grants.filter((grant) => this.receives(grant));
  }

  private receives({ grantee }: { readonly grantee: RoleId }): boolean {
    return grantee === PUBLIC || this.held.has(grantee);
  }
}
