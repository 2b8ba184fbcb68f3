import { type Condition, ShoalError } from '../../shared/errors/shoal-error.ts';
import { ADMIN, type RoleDefinition, type RoleId } from '../catalog/access-objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { Name } from '../sql/ast.ts';

export const PLAIN_ROLE = {
  kind: 'role',
  canLogin: false,
  isAdministrator: false,
  createsRoles: false,
  createsDatabases: false,
  inherits: true,
  memberOf: [],
  defaults: [],
} as const;

export const BUILT_IN_ADMIN: RoleDefinition = {
  ...PLAIN_ROLE,
  id: ADMIN,
  name: 'admin',
  canLogin: true,
  isAdministrator: true,
  createsRoles: true,
  createsDatabases: true,
};

/** The roles of one catalog, and which is a member of which. */
export class Roles {
  constructor(private readonly catalog: CatalogView) {}

  /** The built-in administrator comes first. */
  all(): RoleDefinition[] {
    const others = this.catalog.all('role').filter(({ id }) => id !== ADMIN);
    return [this.get(ADMIN) ?? BUILT_IN_ADMIN, ...others];
  }

  get(id: RoleId): RoleDefinition | undefined {
    const stored = this.catalog.get(id);
    if (stored?.kind === 'role') return stored;
    return id === ADMIN ? BUILT_IN_ADMIN : undefined;
  }

  find(name: string): RoleDefinition | undefined {
    return this.all().find((role) => role.name === name);
  }

  named({ text, offset }: Name, condition: Condition = 'undefinedObject'): RoleDefinition {
    const role = this.find(text);
    if (role) return role;
    throw new ShoalError(condition, `role "${text}" does not exist`, { offset });
  }

  /** Itself, and all that it may SET ROLE to. */
  joinedBy(role: RoleDefinition): Set<RoleId> {
    return this.reach(role, () => true);
  }

  /** Itself, and all whose privileges it has as it is. */
  inheritedBy(role: RoleDefinition): Set<RoleId> {
    return this.reach(role, ({ inherits }) => inherits);
  }

  private reach(start: RoleDefinition, passes: (role: RoleDefinition) => boolean): Set<RoleId> {
    const reached = new Set([start.id]);
    for (const id of reached) {
      const member = this.get(id);
      if (member && passes(member)) for (const { role } of member.memberOf) reached.add(role);
    }
    return reached;
  }
}
