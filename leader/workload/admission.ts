import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BUDGETED_SHARE } from '../../shared/memory/budget.ts';
import type { Cluster } from '../cluster/compute-node.ts';

/** Of what each node has for queries. Long queries never get it, so short ones need not wait for them. */
const SHORT_SHARE = 1 / 4;
/** A short query may ask for this much of that. */
const SHORT_GRANT_SHARE = 1 / 4;
const SHORT_SLICE_SECONDS = 1;
/** A long query that needs more than this much of its lane borrows the rest, or spills. */
const LONG_GRANT_SHARE = 1 / 2;

export const DEFAULT_QUEUE_LIMIT = 100;

export interface Demand {
  /** On each node. */
  readonly bytes: number;
  readonly sliceSeconds: number;
  readonly session: number;
  /** Its place in the queue. A statement that runs again keeps the one it had. */
  readonly arrival: number;
  readonly signal: AbortSignal;
}

export interface Grant {
  readonly bytes: number;
  /** It may be called twice. */
  release(): void;
}

interface Lane {
  readonly share: number;
  grantedBytes: number;
  readonly queue: Waiter[];
}

interface Waiter {
  readonly arrival: number;
  readonly bytes: number;
  admit(lane: Lane): void;
}

/**
 * Shares the nodes' memory among queries. There is a lane for short ones and a lane for long ones,
 * each first come, first served, so neither kind can starve the other.
 */
export class Admission {
  private readonly short: Lane = { share: SHORT_SHARE, grantedBytes: 0, queue: [] };
  private readonly long: Lane = { share: 1 - SHORT_SHARE, grantedBytes: 0, queue: [] };
  /** By session, how many grants it holds. */
  private readonly holders = new Map<number, number>();

  constructor(
    private readonly cluster: Cluster,
    private readonly queueLimit: number,
  ) {}

  /** Resolves when the query may run. Rejects if its lane's queue is full, or it is canceled. */
  async admit({ bytes: wanted, sliceSeconds, session, arrival, signal }: Demand): Promise<Grant> {
    signal.throwIfAborted();
    const isShort =
      sliceSeconds <= SHORT_SLICE_SECONDS &&
      wanted <= this.capacityOf(this.short) * SHORT_GRANT_SHARE;
    const own = isShort ? this.short : this.long;
    const bytes = Math.min(wanted, Math.floor(this.capacityOf(this.long) * LONG_GRANT_SHARE));
    const open = [own, this.long].find((lane) => lane.queue.length === 0 && this.fits(bytes, lane));
    if (open) return this.grant(open, bytes, session);
    // A session that reads one cursor while another is open would wait for itself.
    if (this.holders.has(session)) return this.grant(own, 0, session);
    if (own.queue.length >= this.queueLimit) throw queueFull(this.queueLimit);

    return new Promise((resolve, reject) => {
      const waiter: Waiter = {
        arrival,
        bytes,
        admit: (lane) => {
          signal.removeEventListener('abort', leave);
          resolve(this.grant(lane, bytes, session));
        },
      };
      const leave = () => {
        own.queue.splice(own.queue.indexOf(waiter), 1);
        reject(signal.reason);
        this.admitWaiting();
      };
      signal.addEventListener('abort', leave, { once: true });
      const place = own.queue.findLastIndex((other) => other.arrival <= arrival) + 1;
      own.queue.splice(place, 0, waiter);
      this.admitWaiting();
    });
  }

  private capacityOf({ share }: Lane): number {
    return (
      share * BUDGETED_SHARE * Math.min(...this.cluster.nodes().map((node) => node.memoryBytes))
    );
  }

  /** An idle lane takes anything: a smaller node may have joined since the query was sized. */
  private fits(bytes: number, lane: Lane): boolean {
    return lane.grantedBytes === 0 || lane.grantedBytes + bytes <= this.capacityOf(lane);
  }

  private grant(lane: Lane, bytes: number, session: number): Grant {
    const { holders } = this;
    lane.grantedBytes += bytes;
    holders.set(session, (holders.get(session) ?? 0) + 1);
    let isHeld = true;
    const release = () => {
      if (!isHeld) return;
      isHeld = false;
      lane.grantedBytes -= bytes;
      const others = (holders.get(session) ?? 1) - 1;
      if (others > 0) holders.set(session, others);
      else holders.delete(session);
      this.admitWaiting();
    };
    return { bytes, release };
  }

  /** Short queries may use the long lane too, once no long one waits for it. */
  private admitWaiting(): void {
    const { short, long } = this;
    this.fill(short, short.queue);
    this.fill(long, long.queue);
    if (long.queue.length === 0) this.fill(long, short.queue);
  }

  private fill(lane: Lane, queue: Waiter[]): void {
    while (queue.length > 0 && this.fits(queue[0].bytes, lane)) queue.shift()?.admit(lane);
  }
}

function queueFull(limit: number): ShoalError {
  const message = `the nodes' memory is taken, and the queue already holds its limit of ${limit} queries`;
  return new ShoalError('insufficientResources', message, {
    hint: 'Try again later. "shoal serve --queue-limit" sets the limit.',
  });
}
