import { ShoalError } from '../../shared/errors/shoal-error.ts';

const LEADER_URL = /^(?:grpc(?:\+tcp)?:\/\/)?((?:[\w.-]+|\[[\da-f:.]+\]):(\d{1,5}))\/?$/i;

/** The `HOST:PORT` of a leader's URL. */
export function addressOf(url: string): string {
  const [, address, port] = LEADER_URL.exec(url.trim()) ?? [];
  if (address && Number(port) >= 1 && Number(port) <= 65_535) return address;
  throw new ShoalError('invalidParameterValue', `"${url}" is not the address of a leader`, {
    hint: 'Write grpc://HOST:PORT or HOST:PORT.',
  });
}
