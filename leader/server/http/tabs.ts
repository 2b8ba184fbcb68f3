import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Login } from '../../access/logins.ts';
import type { Session } from '../../session/session.ts';
import type { StatementContext } from '../../statements/context.ts';

const MAX_TABS = 10_000;
const IDLE_MS = 12 * 60 * 60 * 1000;
/** A page in the background may get to call only once a minute. */
const SILENCE_MS = 3 * 60 * 1000;
/** A page that is reloaded is back by then. */
const RELOAD_MS = 5000;

/** The session of one tab of a browser. */
export class Tab {
  /** Stops the script that it is running. */
  run: AbortController | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly login: Login,
    readonly session: Session,
    readonly signOut: () => Promise<void>,
  ) {}

  /** Looks, with the session's rights, whether it is busy or its transaction has failed. */
  async inspect<T>(work: (context: StatementContext) => Promise<T> | T, signal: AbortSignal) {
    const isOwn = !this.run && this.session.transactionStatus === 'open';
    const session = isOwn ? this.session : this.session.branch();
    try {
      return await session.inspect(async (context) => work(context), signal);
    } finally {
      if (!isOwn) await session.close();
    }
  }

  /** Unless its page calls again in time, it gives up whatever others may be waiting for. */
  expectCall(withinMs = SILENCE_MS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.run) this.expectCall(withinMs);
      else if (this.session.holdsState || this.login.connectionLimit !== undefined) {
        void this.signOut();
      }
    }, withinMs).unref();
  }

  /** Its page is being closed, or reloaded. */
  leave(): void {
    this.expectCall(RELOAD_MS);
  }

  close(): Promise<void> {
    clearTimeout(this.timer);
    this.run?.abort(new ShoalError('queryCanceled', 'the session was closed'));
    return this.session.close();
  }
}

/** By their tokens. A token is no cookie, which would go to every other port of the host too. */
export class Tabs {
  private readonly closing = new Set<Promise<unknown>>();
  private readonly byToken = new LRUCache<string, Tab>({
    max: MAX_TABS,
    ttl: IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (tab) => {
      const closed: Promise<unknown> = tab.close().then(() => this.closing.delete(closed));
      this.closing.add(closed);
    },
  });

  /** Gives the token. */
  open(login: Login, session: Session): string {
    const token = randomUUID();
    const tab = new Tab(login, session, async () => {
      this.byToken.delete(token);
      await Promise.all(this.closing);
    });
    this.byToken.set(token, tab);
    tab.expectCall();
    return token;
  }

  find(token = ''): Tab {
    const tab = this.byToken.get(token);
    if (!tab) throw new ShoalError('invalidAuthorization', 'the session is closed or has expired');
    tab.expectCall();
    return tab;
  }

  async close(): Promise<void> {
    this.byToken.clear();
    await Promise.all(this.closing);
  }
}
