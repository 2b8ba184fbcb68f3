import { once } from 'node:events';
import type { Redis } from 'ioredis';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { SIGNATURE_BYTES, type Signer } from '../../shared/rpc/signer.ts';
import { secretVariable } from '../access/environment.ts';

/** The most that a query waits for Redis. */
const READ_WAIT_MS = 250;
/** A connection that is silent for this long is replaced. */
const CONNECTION_TIMEOUT_MS = 2000;
const MAX_RECONNECT_DELAY_MS = 1000;
/** Lets the code of old builds go. */
const EXPIRY_SECONDS = 30 * 24 * 3600;

/** Compiled code in Redis, each value a signature and then the code. It never fails its caller. */
export class RedisCodeCache {
  private readonly writes = new Set<Promise<unknown>>();
  /** While a read is overdue, later queries do not wait their turn behind it. */
  private isStalled = false;

  private constructor(
    private readonly redis: Redis,
    private readonly signer: Signer,
  ) {}

  /** Waits briefly for Redis, so that the first query can hit. Later it reconnects by itself. */
  static async open(
    url: string,
    signer: Signer,
    warn: (message: string) => void,
  ): Promise<RedisCodeCache> {
    const host = hostOf(url);
    const { Redis } = await import('ioredis');
    const redis = new Redis(url, {
      protocol: 2,
      password: secretVariable('SHOAL_REDIS_PASSWORD'),
      // Without a live connection a command fails at once.
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      commandTimeout: CONNECTION_TIMEOUT_MS,
      connectTimeout: CONNECTION_TIMEOUT_MS,
      disconnectTimeout: 0,
      retryStrategy: (attempt) => Math.min(attempt * 100, MAX_RECONNECT_DELAY_MS),
    });
    let hasWarned = false;
    redis.on('ready', () => {
      hasWarned = false;
    });
    redis.on('error', (error: Error) => {
      if (hasWarned) return;
      hasWarned = true;
      warn(`Redis at ${host} is unavailable (${causeOf(error)}); code is cached in memory for now`);
    });
    const signal = AbortSignal.timeout(CONNECTION_TIMEOUT_MS);
    await once(redis, 'ready', { signal }).catch(() => {});
    return new RedisCodeCache(redis, signer);
  }

  /** The code that Redis has for these hashes, and that this cluster signed. */
  async read(hashes: readonly string[]): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    if (hashes.length === 0 || this.isStalled) return found;
    const keys = hashes.map((hash) => this.keyOf(hash));
    const values = await this.waitBriefly(this.attempt(this.redis.mgetBuffer(keys)));
    values?.forEach((value, index) => {
      if (!value) return;
      const code = value.subarray(SIGNATURE_BYTES);
      if (this.signer.verify(value.subarray(0, SIGNATURE_BYTES), 'code', keys[index], code)) {
        found.set(hashes[index], code.toString());
      }
    });
    return found;
  }

  write(hash: string, code: string): void {
    const key = this.keyOf(hash);
    const value = Buffer.concat([this.signer.sign('code', key, code), Buffer.from(code)]);
    const write = this.attempt(this.redis.set(key, value, 'EX', EXPIRY_SECONDS));
    this.writes.add(write);
    write.then(() => this.writes.delete(write));
  }

  async close(): Promise<void> {
    await Promise.all(this.writes);
    this.redis.disconnect();
  }

  /** Clusters with different secrets can share a Redis without overwriting each other's code. */
  private keyOf(hash: string): string {
    return `shoal:code:${this.signer.sign('code key', hash).toString('hex', 0, 16)}`;
  }

  private waitBriefly<Reply>(reply: Promise<Reply>): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.isStalled = true;
        // If it was this process that stalled, the reply is read before the immediate runs.
        setImmediate(resolve, undefined);
      }, READ_WAIT_MS);
      reply.then((value) => {
        clearTimeout(timer);
        this.isStalled = false;
        resolve(value);
      });
    });
  }

  private async attempt<Reply>(command: Promise<Reply>): Promise<Reply | undefined> {
    try {
      return await command;
    } catch (error) {
      if (!isReply(error) && this.redis.status === 'ready') this.redis.disconnect(true);
      return undefined;
    }
  }
}

/** The only part of the URL that may be printed. */
function hostOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol)) return parsed.host;
  throw new ShoalError('invalidParameterValue', 'the Redis URL is not valid', {
    hint: 'Write redis://[USER:PASSWORD@]HOST[:PORT][/DB], with the password percent-encoded.',
  });
}

function isReply(error: unknown): boolean {
  return error instanceof Error && error.name === 'ReplyError';
}

/** Redis may quote a command's arguments, a password among them, so only its error code is kept. */
function causeOf(error: Error): string {
  return isReply(error) ? error.message.split(' ')[0] : error.message;
}
