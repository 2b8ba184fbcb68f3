import { expect, test } from 'vitest';
import {
  dialledAddress,
  hostFacing,
  isLoopback,
  reachableHost,
} from '../../../shared/rpc/address.ts';

test.each([
  ['localhost:7', '127.0.0.1:7'],
  ['127.8.9.10:65535', '127.8.9.10:65535'],
  ['0.0.0.0:7', '127.0.0.1:7'],
  ['leader:7', 'leader:7'],
  ['[::1]:7', '[::1]:7'],
])('%s is dialled as %s', (given, dialled) => {
  expect(dialledAddress(given)).toBe(dialled);
});

test.each(['0.0.0.0', '::', '192.0.2.1', '127.0.0.1.example', ''])(
  'host "%s" is not loopback',
  (host) => {
    expect(isLoopback(host)).toBe(false);
  },
);

test.each(['localhost', ':7', 'localhost:0', 'localhost:65536', 'grpc://localhost:7'])(
  '"%s" is not an address',
  (address) => {
    expect(() => dialledAddress(address)).toThrow('not of the form HOST:PORT');
  },
);

test('a node advertises the host it was given, and not loopback for a leader on its machine', async () => {
  expect(await hostFacing('node.example', '127.0.0.1:7')).toBe('node.example');
  expect(await hostFacing('0.0.0.0', '127.0.0.1:7')).toBe(reachableHost('0.0.0.0'));
});
