import { ShoalError } from '../../shared/errors/shoal-error.ts';

const LEADER_URL = /^(?:grpc(?:\+tcp|\+tls|s)?:\/\/)?((?:[\w.-]+|\[[\da-f:.]+\]):(\d{1,5}))\/?$/i;

/** The `HOST:PORT` of a leader's URL. */
export function addressOf(url: string): string {
  const [, address, port] = LEADER_URL.exec(url.trim()) ?? [];
  if (address && Number(port) >= 1 && Number(port) <= 65_535) return address;
  const shown = url.replace(/^(.*?\/\/)?.*@/s, '$1***@');
  throw new ShoalError('invalidParameterValue', `"${shown}" is not the address of a leader`, {
    hint: 'Write grpc://HOST:PORT, grpc+tls://HOST:PORT or HOST:PORT.',
  });
}

export function asksForTls(url: string): boolean {
  return /^grpc(?:\+tls|s):/i.test(url.trim());
}
