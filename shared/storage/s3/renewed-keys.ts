import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../errors/message-of.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { AccessKeys, KeySource } from '../secret.ts';

const RENEWAL_MARGIN_MS = 5 * 60_000;
const MIN_RENEWAL_GAP_MS = 1000;

interface Lease {
  readonly keys: AccessKeys;
  readonly renewAt: number;
  readonly expiresAt: number;
}

async function acquire({ from, profile }: KeySource): Promise<Lease> {
  const { fromIni, fromNodeProviderChain } = await import('@aws-sdk/credential-providers');
  const provider = from === 'chain' ? fromNodeProviderChain : fromIni;
  try {
    const keys = await provider({ profile, ignoreCache: true })();
    const now = Date.now();
    const expiresAt = keys.expiration?.getTime() ?? Infinity;
    const margin = Math.min(RENEWAL_MARGIN_MS, (expiresAt - now) / 2);
    return { keys, expiresAt, renewAt: Math.max(expiresAt - margin, now + MIN_RENEWAL_GAP_MS) };
  } catch (error) {
    // Later lines may be the output of a program that handles secrets.
    const [reason] = messageOf(error).split('\n');
    const message = `found no AWS credentials on ${hostname()}: ${reason}`;
    throw new ShoalError('insufficientPrivilege', message, {
      hint: 'The leader and each compute node look for their own.',
    });
  }
}

/** The present keys of one source. All the requests that need new ones share one look-up. */
export class RenewedKeys {
  private static readonly bySource = new LRUCache<string, RenewedKeys>({ max: 256 });
  private lease: Lease | undefined;
  private renewal: Promise<AccessKeys> | undefined;

  private constructor(private readonly source: KeySource) {}

  static of(source: KeySource): RenewedKeys {
    const keys = RenewedKeys.bySource.get(source.id) ?? new RenewedKeys(source);
    RenewedKeys.bySource.set(source.id, keys);
    return keys;
  }

  async current(): Promise<AccessKeys> {
    const { lease } = this;
    const now = Date.now();
    if (!lease || now >= Math.max(lease.expiresAt, lease.renewAt)) return this.renew();
    if (now >= lease.renewAt) {
      // The old keys serve meanwhile. If this fails it is tried again, and in the end reported.
      this.lease = { ...lease, renewAt: now + MIN_RENEWAL_GAP_MS };
      this.renew().catch(() => {});
    }
    return lease.keys;
  }

  /** The store has refused these keys: they may have been revoked, or expired early. */
  async replace(refused: AccessKeys): Promise<AccessKeys> {
    return this.lease?.keys === refused ? this.renew() : this.current();
  }

  private renew(): Promise<AccessKeys> {
    this.renewal ??= acquire(this.source)
      .then((lease) => {
        this.lease = lease;
        return lease.keys;
      })
      .finally(() => {
        this.renewal = undefined;
      });
    return this.renewal;
  }
}
