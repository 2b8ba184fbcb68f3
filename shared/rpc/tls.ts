import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../errors/message-of.ts';
import { ShoalError } from '../errors/shoal-error.ts';

/** In PEM. It can be given to `tls.createSecureContext` as it is. */
export interface TlsSettings {
  readonly cert: string;
  readonly key: string;
  /** What the certificates of the cluster's other processes are signed by. */
  readonly ca?: string;
}

/** Whom a caller believes: those that `ca` or else the system vouches for, and its own `cert`. */
export type TlsTrust = Partial<Pick<TlsSettings, 'ca' | 'cert'>>;

/** The files that `--tls-cert`, `--tls-key` and `--tls-ca` name. */
export interface TlsFiles {
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsCa?: string;
}

/** Undefined if none is named. */
export function readTls({ tlsCert, tlsKey, tlsCa }: TlsFiles): TlsSettings | undefined {
  if ((tlsCert ?? tlsKey ?? tlsCa) === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) {
    throw new ShoalError('invalidParameterValue', 'TLS needs both --tls-cert and --tls-key');
  }
  const cert = readCertificates(tlsCert);
  const key = readPem(tlsKey, 'the key of --tls-cert', (key) => createSecureContext({ cert, key }));
  return { cert, key, ca: tlsCa === undefined ? undefined : readCertificates(tlsCa) };
}

export function readCertificates(path: string): string {
  return readPem(path, 'a certificate', (text) => new X509Certificate(text));
}

function readPem(path: string, what: string, check: (text: string) => unknown): string {
  try {
    const text = readFileSync(path, 'utf8');
    check(text);
    return text;
  } catch (error) {
    const message = `cannot use "${path}" as ${what}: ${messageOf(error)}`;
    throw new ShoalError('invalidParameterValue', message, {
      hint: 'It must be in PEM, and have no passphrase.',
    });
  }
}
