import type { RoleId } from '../catalog/access-objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { SetRole } from '../sql/ast-access.ts';
import { denied, Rights } from './rights.ts';

export interface Acting {
  /** `session_user`, which SET SESSION AUTHORIZATION changes. */
  readonly session: RoleId;
  /** `current_user`, which SET ROLE changes. */
  readonly current: RoleId;
}

/** Whom a session acts as. A change lasts only if its transaction commits. */
export class SessionRoles {
  now: Acting;
  /** What `now` becomes when the transaction ends, either way. */
  private afterCommit: Acting;
  private afterRollback: Acting;

  /** A branch of a session starts as its `trunk` acts, and hands back a change that commits. */
  constructor(
    private readonly login: RoleId,
    private readonly trunk?: SessionRoles,
  ) {
    const first = trunk?.now ?? { session: login, current: login };
    this.now = this.afterCommit = this.afterRollback = first;
  }

  set(statement: SetRole, catalog: CatalogView, isInBlock: boolean): void {
    this.now = this.chosen(statement, catalog);
    if (!statement.isLocal) this.afterCommit = this.now;
    if (!isInBlock) this.endTransaction(true);
  }

  /** Gives the way back to this point of the transaction. */
  mark(): () => void {
    const { now, afterCommit } = this;
    return () => {
      this.now = now;
      this.afterCommit = afterCommit;
    };
  }

  endTransaction(hasCommitted: boolean): void {
    const kept = hasCommitted ? this.afterCommit : this.afterRollback;
    if (kept !== this.afterRollback) this.trunk?.settle(kept);
    this.settle(kept);
  }

  reset(): void {
    this.afterCommit = { session: this.login, current: this.login };
    this.endTransaction(true);
  }

  private settle(acting: Acting): void {
    this.now = this.afterCommit = this.afterRollback = acting;
  }

  private chosen({ which, name }: SetRole, catalog: CatalogView): Acting {
    const from = which === 'current' ? this.now.session : this.login;
    if (!name) return { session: from, current: from };
    const rights = new Rights(catalog, from);
    const { id } = rights.roles.named(name, 'invalidParameterValue');
    const { offset } = name;
    if (which === 'current') {
      if (rights.isMemberOf(id)) return { session: from, current: id };
      throw denied(`permission denied to set role "${name.text}"`, { offset });
    }
    if (id !== from) rights.checkAdministrator('set session authorization', offset);
    return { session: id, current: id };
  }
}
