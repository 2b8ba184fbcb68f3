import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { ShoalError } from '../errors/shoal-error.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const WILDCARDS = ['0.0.0.0', '::'];

export function formatAddress(host: string, port: number): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

/** A host that a user gave, as sockets take it. */
export function plainHost(host: string): string {
  return host.toLowerCase() === 'localhost' ? '127.0.0.1' : host.replace(/^\[(.*)\]$/, '$1');
}

/** Of a plain host. A name is not, whatever it may resolve to. */
export function isLoopback(host: string): boolean {
  return LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

/** Where others reach a listener. For a wildcard, that is this machine's first outward address. */
export function reachableHost(host: string): string {
  if (!WILDCARDS.includes(host)) return host;
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return all.find(({ internal, family }) => !internal && family === 'IPv4')?.address ?? '127.0.0.1';
}

/** As `reachableHost`, but of a machine's networks it takes the one on which `peer` is reached. */
export async function hostFacing(host: string, peer: string): Promise<string> {
  if (!WILDCARDS.includes(host)) return host;
  const { host: peerHost, port } = parseAddress(peer);
  // To connect a datagram socket sends nothing, and makes the system choose a route.
  const socket = createSocket(isIPv6(peerHost) ? 'udp6' : 'udp4');
  try {
    socket.connect(port, peerHost);
    await once(socket, 'connect');
    const { address } = socket.address();
    return isLoopback(address) ? reachableHost(host) : address;
  } catch {
    // There is no way to the peer, as dialling it will tell.
    return reachableHost(host);
  } finally {
    socket.close();
  }
}

/** Checks a `HOST:PORT` that a user gave. */
export function parseAddress(address: string): { host: string; port: number } {
  const [, host, port] = /^([^/]+):(\d+)$/.exec(address) ?? [];
  if (host === undefined || Number(port) < 1 || Number(port) > 65535) {
    throw new ShoalError('invalidParameterValue', `"${address}" is not of the form HOST:PORT`);
  }
  return { host: plainHost(host), port: Number(port) };
}

/** The address to dial for a `HOST:PORT` that a user gave, or that a listener has. */
export function dialledAddress(address: string): string {
  const { host, port } = parseAddress(address);
  return formatAddress(WILDCARDS.includes(host) ? '127.0.0.1' : host, port);
}
