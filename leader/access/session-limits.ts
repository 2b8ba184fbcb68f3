import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { RoleId } from '../catalog/access-objects.ts';
import type { Login } from './logins.ts';

/** Holds each user to its CONNECTION LIMIT, on this leader. */
export class SessionLimits {
  private readonly open = new Map<RoleId, Set<object>>();

  /** Gives the way to free the place again. */
  take({ role, user, connectionLimit = Infinity }: Login): () => void {
    const places = this.open.get(role) ?? new Set();
    if (places.size >= connectionLimit) {
      throw new ShoalError('tooManyConnections', `too many connections for role "${user}"`);
    }
    const place = {};
    this.open.set(role, places.add(place));
    return () => void places.delete(place);
  }
}
