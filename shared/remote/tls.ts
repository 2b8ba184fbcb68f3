import { readFile } from 'node:fs/promises';
import type { RemoteTls } from './remote.ts';

export interface TlsOptions {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  /** Whether the server's certificate must come from a trusted authority. */
  readonly rejectUnauthorized: boolean;
  /** Whether it must also name the host. */
  readonly verifyIdentity: boolean;
}

export async function tlsOptions(tls: RemoteTls): Promise<TlsOptions | undefined> {
  if (tls.mode === 'disable') return undefined;
  const [ca, cert, key] = await Promise.all(
    [tls.caFile, tls.certFile, tls.keyFile].map((path) => path && readFile(path, 'utf8')),
  );
  const verifyIdentity = tls.mode === 'verify-full';
  const rejectUnauthorized = verifyIdentity || tls.mode === 'verify-ca';
  return { ca, cert, key, rejectUnauthorized, verifyIdentity };
}
