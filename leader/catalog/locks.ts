import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { ObjectId } from './objects.ts';

/** Every writer of a table shares its lock. LOCK takes it alone, and readers need none. */
type LockMode = 'shared' | 'exclusive';

export interface LockRequest {
  /** The id of a transaction. */
  readonly owner: string;
  readonly table: { readonly id: ObjectId; readonly name: string };
  readonly mode: LockMode;
}

interface Waiter extends LockRequest {
  grant(): void;
}

/** The table locks of one leader's transactions. */
export class Locks {
  private readonly held = new Map<ObjectId, LockRequest[]>();
  private readonly byOwner = new Map<string, LockRequest[]>();
  /** In order of arrival. */
  private readonly waiting = new Set<Waiter>();

  tryAcquire(request: LockRequest): boolean {
    const { owner, table, mode } = request;
    const holders = this.held.get(table.id) ?? [];
    if (holders.some((each) => each.owner === owner && each.mode === mode)) return true;
    if (this.blockersOf(request).length > 0) return false;
    this.held.set(table.id, [...holders, request]);
    const owned = this.byOwner.get(owner) ?? [];
    owned.push(request);
    this.byOwner.set(owner, owned);
    return true;
  }

  /** The request that would close a circle of waits is the one that fails. */
  async acquire(request: LockRequest, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.tryAcquire(request)) return;
    if (this.waitsForItself(request)) {
      const message = `deadlock detected while waiting for table "${request.table.name}"`;
      throw new ShoalError('deadlockDetected', message, {
        hint: 'Run the transaction again. Transactions that lock tables in one order never deadlock.',
      });
    }
    await new Promise<void>((resolve, reject) => {
      const cancel = () => {
        this.waiting.delete(waiter);
        reject(signal.reason);
        this.wake();
      };
      const grant = () => {
        signal.removeEventListener('abort', cancel);
        resolve();
      };
      const waiter = { ...request, grant };
      this.waiting.add(waiter);
      signal.addEventListener('abort', cancel);
    });
  }

  countOf(owner: string): number {
    return this.byOwner.get(owner)?.length ?? 0;
  }

  /** All but the first `keep` that the owner took. */
  release(owner: string, keep = 0): void {
    const freed = this.byOwner.get(owner)?.splice(keep) ?? [];
    if (keep === 0) this.byOwner.delete(owner);
    for (const request of freed) {
      const rest = this.held.get(request.table.id)?.filter((each) => each !== request) ?? [];
      if (rest.length > 0) this.held.set(request.table.id, rest);
      else this.held.delete(request.table.id);
    }
    if (freed.length > 0) this.wake();
  }

  private wake(): void {
    for (const waiter of this.waiting) {
      if (!this.tryAcquire(waiter)) continue;
      this.waiting.delete(waiter);
      waiter.grant();
    }
  }

  /** A newcomer also queues behind those who wait, or a stream of writers would starve a LOCK. */
  private blockersOf(request: LockRequest): string[] {
    const { owner, table, mode } = request;
    const ahead = [...(this.held.get(table.id) ?? [])];
    if (!ahead.some((each) => each.owner === owner)) {
      for (const waiter of this.waiting) {
        if (waiter === request) break;
        if (waiter.table.id === table.id) ahead.push(waiter);
      }
    }
    return ahead
      .filter((each) => each.owner !== owner && (mode === 'exclusive' || each.mode === 'exclusive'))
      .map((each) => each.owner);
  }

  private waitsForItself(request: LockRequest): boolean {
    const waitOf = new Map([...this.waiting].map((waiter) => [waiter.owner, waiter]));
    const reached = new Set(this.blockersOf(request));
    // A set's iterator goes on to what is added behind it.
    for (const owner of reached) {
      const wait = waitOf.get(owner);
      for (const blocker of wait ? this.blockersOf(wait) : []) reached.add(blocker);
    }
    return reached.has(request.owner);
  }
}
