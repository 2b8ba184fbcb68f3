import { setTimeout as sleep } from 'node:timers/promises';
import { ShoalError } from '../errors/shoal-error.ts';
import type { Driver, Link } from './driver.ts';
import { reasonOf, refusedError, remoteError } from './errors.ts';
import type { RemoteAddress } from './remote.ts';
import { type TlsOptions, tlsOptions } from './tls.ts';

/** After a wait of so many connect timeouts, the server must show that it is alive. */
const QUIET_TIMEOUTS = 2;
/** How long closing waits to have a statement cancelled. */
const CANCEL_MS = 2000;

/** Logs in within the address's time limit. Its errors are the driver's. */
async function dial(
  driver: Driver,
  address: RemoteAddress,
  lose: (error: unknown) => void,
  signal: AbortSignal,
): Promise<Link> {
  const attempt = async (tls: TlsOptions | undefined) => {
    signal.throwIfAborted();
    let isIn = false;
    const link = driver.link(address, tls, (error) => isIn && lose(error));
    const done = new AbortController();
    const late = sleep(address.connectTimeoutMs, undefined, {
      signal: AbortSignal.any([signal, done.signal]),
    }).then(() => Promise.reject(new Error(`no answer in ${address.connectTimeoutMs / 1000} s`)));
    try {
      await Promise.race([link.logIn(), late]);
      isIn = true;
      return link;
    } finally {
      done.abort();
      if (!isIn) link.destroy();
    }
  };
  return attempt(await tlsOptions(address.tls)).catch((error) => {
    if (address.tls.mode === 'prefer' && driver.lacksTls(error)) return attempt(undefined);
    throw error;
  });
}

/**
 * A link's life. It ends at the first failure, be that the server's, the network's or the signal's,
 * and every wait then fails with it: no caller can take an end for the end of the rows.
 */
export class Session {
  /** Aborted with the failure. */
  private readonly life = new AbortController();
  private link: Link | undefined;
  private running = 0;
  private closing: Promise<void> | undefined;
  private readonly onAbort = () => this.fail(this.signal?.reason);

  constructor(
    private readonly driver: Driver,
    readonly address: RemoteAddress,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async open(): Promise<void> {
    const { driver, address, life } = this;
    this.signal?.throwIfAborted();
    this.signal?.addEventListener('abort', this.onAbort);
    try {
      this.link = await dial(driver, address, (error) => this.lose(error), life.signal);
      if (life.signal.aborted) this.link.end();
    } catch (error) {
      const refusal = driver.refusalOf(error);
      const reason = `could not connect to ${address.host}:${address.port}: ${reasonOf(error)}`;
      throw this.fail(
        refusal ? refusedError(address, refusal) : remoteError(address, 'unableToConnect', reason),
      );
    }
  }

  /** Starts work on the link. Whoever waits for it does so through `wait`. */
  start(work: (link: Link) => Promise<void>): Promise<void> {
    const { link } = this;
    if (!link || this.life.signal.aborted) return Promise.resolve();
    this.running++;
    return work(link).then(
      () => void this.running--,
      (error) => {
        if (this.driver.refusalOf(error)) this.running--;
        this.lose(error);
      },
    );
  }

  run(work: (link: Link) => Promise<void>): Promise<void> {
    return this.wait(this.start(work));
  }

  /** Waits for the server, and throws the failure if there is one by then. */
  async wait(awaited: Promise<void>): Promise<void> {
    const { signal } = this.life;
    signal.throwIfAborted();
    const quietMs = QUIET_TIMEOUTS * this.address.connectTimeoutMs;
    const watch = setInterval(() => this.probe(), quietMs);
    let wake = () => {};
    await new Promise<void>((resolve) => {
      wake = resolve;
      signal.addEventListener('abort', wake);
      awaited.then(wake);
    });
    clearInterval(watch);
    signal.removeEventListener('abort', wake);
    signal.throwIfAborted();
  }

  /** Once COMMIT is on its way, only its answer can say what happened, so the signal is ignored. */
  async commitWrites(): Promise<void> {
    this.life.signal.throwIfAborted();
    this.signal?.removeEventListener('abort', this.onAbort);
    let isCommitted = false;
    const commit = async (link: Link) => {
      await link.commit();
      isCommitted = true;
    };
    await this.run(commit).catch((error) => {
      if (isCommitted) return;
      if (!/^(08|57P)/.test(ShoalError.from(error).sqlState)) throw error;
      const message = 'the connection was lost during COMMIT, so it wrote either all rows or none';
      const hint = 'Look at the table before you run the statement again.';
      throw remoteError(this.address, 'transactionResolutionUnknown', message, hint);
    });
  }

  /** Ends the session, and gives the first reason that it had to. */
  private fail(error: unknown): unknown {
    this.life.abort(error);
    this.signal?.removeEventListener('abort', this.onAbort);
    this.closing ??= this.hangUp();
    return this.life.signal.reason;
  }

  async close(): Promise<void> {
    this.fail(remoteError(this.address, 'connectionFailure', 'the connection was closed'));
    await this.closing;
  }

  private lose(error: unknown): void {
    const { address } = this;
    const refusal = this.driver.refusalOf(error);
    const reason = `the connection was lost: ${reasonOf(error)}`;
    this.fail(
      refusal ? refusedError(address, refusal) : remoteError(address, 'connectionFailure', reason),
    );
  }

  /** TCP's keep-alive finds a dead machine, but not a frozen server. A slow query is no fault. */
  private async probe(): Promise<void> {
    try {
      (await dial(this.driver, this.address, () => {}, this.life.signal)).end();
    } catch (error) {
      if (!this.driver.refusalOf(error)) this.lose(error);
    }
  }

  /** A server notices a closed socket only when it next has rows to send. */
  private async hangUp(): Promise<void> {
    const { link } = this;
    if (this.running === 0) return link?.end();
    link?.pause();
    const late = sleep(CANCEL_MS, undefined, { ref: false });
    await Promise.race([link?.cancel().catch(() => {}), late]);
    link?.destroy();
  }
}
