import { expect, test } from 'vitest';
import { loopbackAddress, loopbackHost } from '../../../shared/rpc/address.ts';

test.each([
  ['localhost:7', '127.0.0.1:7'],
  ['127.8.9.10:65535', '127.8.9.10:65535'],
  ['[::1]:7', '[::1]:7'],
])('%s is dialled as %s', (given, dialled) => {
  expect(loopbackAddress(given)).toBe(dialled);
});

test.each(['0.0.0.0', '::', '192.0.2.1', '127.0.0.1.example', ''])(
  'host "%s" is refused',
  (host) => {
    expect(() => loopbackHost(host)).toThrow('loopback only');
  },
);

test.each(['localhost', ':7', 'localhost:0', 'localhost:65536', 'grpc://localhost:7'])(
  '"%s" is not an address',
  (address) => {
    expect(() => loopbackAddress(address)).toThrow('not of the form HOST:PORT');
  },
);
