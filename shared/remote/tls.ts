import { readFile } from 'node:fs/promises';
import type { ConnectionOptions } from 'node:tls';
import type { RemoteTls } from './remote.ts';

export async function tlsOptions(tls: RemoteTls): Promise<ConnectionOptions | undefined> {
  if (tls.mode === 'disable') return undefined;
  const [ca, cert, key] = await Promise.all(
    [tls.caFile, tls.certFile, tls.keyFile].map((path) => path && readFile(path, 'utf8')),
  );
  const options = { ca, cert, key, rejectUnauthorized: tls.mode.startsWith('verify') };
  return tls.mode === 'verify-full' ? options : { ...options, checkServerIdentity: () => undefined };
}
