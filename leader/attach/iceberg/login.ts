import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { exchangeWithRetries } from './exchange.ts';
import { type Purpose, Refusal } from './refusal.ts';
import { type Credentials, isToken, type Settings } from './settings.ts';

/** A token is renewed when this much of its life has passed. */
const RENEWAL_SHARE = 0.9;
const LOGGING_IN: Purpose = { doing: 'log in', conditions: { 400: 'invalidAuthorization' } };

interface Lease {
  readonly token: string;
  readonly renewAtMs: number;
}

/** The bearer token of one attachment: the one that was given, or one got by OAuth2. */
export class Login {
  private lease: Lease | undefined;

  constructor(private readonly settings: Settings) {}

  /** What no error may show, beside the token. */
  get hidden(): string[] {
    const { credentials } = this.settings;
    return credentials.kind === 'client' ? [credentials.secret] : [];
  }

  /** Statements that find it expired each get one, so that none waits on another's cancel. */
  async token(signal?: AbortSignal): Promise<string | undefined> {
    const { credentials } = this.settings;
    if (credentials.kind === 'none') return undefined;
    if (credentials.kind === 'token') return credentials.token;
    if (!this.lease || performance.now() >= this.lease.renewAtMs) {
      this.lease = await this.acquire(credentials, signal);
    }
    return this.lease.token;
  }

  /** The catalog has refused a token. Tells whether another can be had. */
  forget(token: string | undefined): boolean {
    if (this.lease?.token === token) this.lease = undefined;
    return this.settings.credentials.kind === 'client';
  }

  private async acquire(
    { id, secret, scope, tokenUrl }: Credentials & { kind: 'client' },
    signal?: AbortSignal,
  ): Promise<Lease> {
    const form = new URLSearchParams({ grant_type: 'client_credentials', client_secret: secret });
    if (id) form.set('client_id', id);
    if (scope) form.set('scope', scope);
    const askedAtMs = performance.now();
    const reply = await exchangeWithRetries({
      method: 'POST',
      url: tokenUrl,
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: form.toString(),
      signal,
    });
    const token = reply.json?.find('access_token')?.value;
    if (reply.status === 200 && typeof token === 'string' && isToken(token)) {
      const lifeMs = Number(reply.json?.find('expires_in')?.value) * 1000 || Infinity;
      return { token, renewAtMs: askedAtMs + lifeMs * RENEWAL_SHARE };
    }
    const failed = reply.status === 200 ? { status: 200, fault: 'no token came' } : reply;
    // Its status must not be taken for the catalog's own, as "no such table" or "conflict".
    const { condition, message } = new Refusal(this.settings.name, LOGGING_IN, failed, this.hidden);
    throw new ShoalError(condition, message);
  }
}
