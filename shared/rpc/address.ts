import { BlockList, isIPv6 } from 'node:net';
import { ShoalError } from '../errors/shoal-error.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function formatAddress(host: string, port: number): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The IP address that `host` stands for. Anything but loopback is refused. */
export function loopbackHost(host: string): string {
  const ip = host.toLowerCase() === 'localhost' ? '127.0.0.1' : host.replace(/^\[(.*)\]$/, '$1');
  if (LOOPBACK.check(ip, isIPv6(ip) ? 'ipv6' : 'ipv4')) return ip;
  throw new ShoalError(
    'invalidParameterValue',
    `host "${host}" is not allowed: Shoal has no logins, so it runs on loopback only`,
    { hint: 'Use 127.0.0.1, ::1 or localhost.' },
  );
}

/** Checks a `HOST:PORT` that a user gave. */
export function loopbackAddress(address: string): string {
  const [, host, port] = /^([^/]+):(\d+)$/.exec(address) ?? [];
  if (host === undefined || Number(port) < 1 || Number(port) > 65535) {
    throw new ShoalError('invalidParameterValue', `"${address}" is not of the form HOST:PORT`);
  }
  return formatAddress(loopbackHost(host), Number(port));
}
