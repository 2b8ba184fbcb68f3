import { defined } from '../../shared/errors/assert.ts';
import type { ReadAhead } from './read-ahead.ts';
import type { ScanMorsel, ScanReceipt } from './scan.ts';

interface Waiter<T> {
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** Says whether it succeeded. `isLastHope`: every load waits, so none will free anything. */
type Attempt = (isLastHope: boolean) => boolean;

/** Made once, since an error builds a stack trace. Nobody hears of it. */
const CLOSED = new Error('the scan has closed');

/** Where the loads of a scan wait: for room in the read-ahead, for memory, and for a slice. */
export class LoadGate {
  private readonly blocked = new Map<Attempt, Waiter<void>>();
  private readonly sieving = new Map<string, Waiter<ScanReceipt>>();
  private loads = 0;
  private closed = false;

  constructor(private readonly queue: ReadAhead) {}

  /** False if a new load must wait. It counts for no bytes until it knows how many it needs. */
  enter(id: string): boolean {
    this.retry();
    if (this.blocked.size > 0 || !this.queue.hasRoom(0)) return false;
    this.queue.admit(id, 0);
    this.loads++;
    return true;
  }

  leave(id: string): void {
    this.loads--;
    this.queue.retire(id);
    this.retry();
  }

  reserve(id: string, bytes: number): Promise<void> {
    // Blocked first, so that no new load takes the place that this one gives up.
    const admitted = this.block(() => {
      const fits = this.queue.hasRoom(bytes);
      if (fits) this.queue.admit(id, bytes);
      return fits;
    });
    this.queue.retire(id);
    this.retry();
    return admitted;
  }

  /** Makes the attempt now, and again whenever another load has moved on. */
  until(attempt: Attempt): Promise<void> {
    const succeeded = this.block(attempt);
    this.retry();
    return succeeded;
  }

  /** If the pool is spent, waits for other loads to give some back. */
  allocate(allocate: () => void): Promise<void> {
    return this.until((isLastHope) => {
      try {
        allocate();
        return true;
      } catch (error) {
        if (isLastHope) throw error;
        return false;
      }
    });
  }

  sieve(morsel: ScanMorsel): Promise<ScanReceipt> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw CLOSED;
      this.sieving.set(morsel.id, { resolve, reject });
      this.queue.offer(morsel);
    });
  }

  sieved(id: string, receipt: ScanReceipt): void {
    defined(this.sieving.get(id), 'load for the receipt').resolve(receipt);
    this.sieving.delete(id);
  }

  /** Fails every load that waits, or comes to. */
  close(): void {
    this.closed = true;
    for (const waiters of [this.blocked, this.sieving]) {
      for (const { reject } of waiters.values()) reject(CLOSED);
      waiters.clear();
    }
  }

  private block(attempt: Attempt): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw CLOSED;
      this.blocked.set(attempt, { resolve, reject });
    });
  }

  private retry(): void {
    for (const [attempt, { resolve, reject }] of this.blocked) {
      try {
        if (!attempt(this.blocked.size === this.loads)) continue;
        resolve();
      } catch (error) {
        reject(error);
      }
      this.blocked.delete(attempt);
    }
  }
}
