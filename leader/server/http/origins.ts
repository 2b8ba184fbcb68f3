import { X509Certificate } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { plainHost } from '../../../shared/rpc/address.ts';
import type { HttpOptions } from './listener.ts';

const HINT = 'If the name is one of this leader or its proxy, give it to --http-allow-host.';

/**
 * Keeps other sites' pages out. The user's browser reaches even a leader on loopback, and that may
 * ask for no password.
 */
export class Origins {
  private readonly proxies: readonly string[];
  private readonly names: ReadonlySet<string | undefined>;
  private readonly certificate: X509Certificate | undefined;

  constructor({ host, advertise = host, allowedHosts, tls }: HttpOptions) {
    this.proxies = allowedHosts;
    const given = [host, advertise, ...allowedHosts];
    this.names = new Set(given.map((each) => URL.parse(`http://${each}`)?.hostname));
    this.certificate = tls && new X509Certificate(tls.cert);
  }

  /** A site can point a name of its own at this machine, but an address is nobody's name. */
  checkHost({ host = '' }: IncomingHttpHeaders): void {
    const name = URL.parse(`http://${host}`)?.hostname;
    if (name && (isIP(plainHost(name)) || this.names.has(name) || this.certifies(name))) return;
    throw refusal(`this server does not answer to the name "${host}"`);
  }

  /** Browsers set these headers, and no page can change them. Other clients send neither. */
  checkOrigin({ host, origin, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
    const isOwnSite = site === undefined || site === 'same-origin' || site === 'none';
    if (isOwnSite && (origin === undefined || this.isOwn(origin, host))) return;
    throw refusal(`requests from ${origin ?? 'another site'} are refused`);
  }

  private isOwn(origin: string, host: string | undefined): boolean {
    const page = URL.parse(origin);
    // A proxy may have put the leader's address in the place of its own name.
    const hosts = [host, ...this.proxies];
    return (
      !!page && hosts.some((each) => URL.parse(`${page.protocol}//${each}`)?.host === page.host)
    );
  }

  /** Others' sites may be under a wildcard. */
  private certifies(name: string): boolean {
    return this.certificate?.checkHost(name, { wildcards: false, subject: 'never' }) !== undefined;
  }
}

function refusal(message: string): ShoalError {
  return new ShoalError('insufficientPrivilege', message, { hint: HINT });
}
