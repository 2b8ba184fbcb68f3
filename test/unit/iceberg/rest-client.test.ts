import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { exchange } from '../../../leader/attach/iceberg/exchange.ts';
import { RestClient } from '../../../leader/attach/iceberg/rest-client.ts';
import { parseSettings } from '../../../leader/attach/iceberg/settings.ts';
import { failureOf } from '../../harness/failure.ts';

const { signal } = new AbortController();

async function serve(listener: RequestListener) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(String(request.url));
    listener(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, paths };
}

function clientOf(endpoint: string, login: object = { token: 'hush' }) {
  const options = { endpoint, ...login };
  return new RestClient(
    parseSettings({ name: 'lake', type: 'iceberg', target: '', options, readOnly: false }),
  );
}

test('no credential follows a redirect, or a configuration, to another host', async () => {
  const other = await serve((_, response) => response.end('{}'));
  const redirecting = await serve((_, response) =>
    response.writeHead(307, { location: `${other.url}/there?key=1` }).end(),
  );
  for (const login of [{ token: 'hush' }, { client_secret: 'hush' }]) {
    const { text } = await failureOf(clientOf(redirecting.url, login).configure());
    expect(text).toContain(`it redirects to ${other.url}/there (HTTP 307)`);
  }
  const moving = await serve((_, response) =>
    response.end(JSON.stringify({ overrides: { uri: other.url }, namespaces: [['a']] })),
  );
  expect(await clientOf(moving.url).namespaces([], signal)).toEqual([['a']]);
  expect(other.paths).toEqual([]);
});

test("the catalog's separator and prefix shape the routes", async () => {
  const overrides = { prefix: 'a%2Fb', 'namespace-separator': '%2E' };
  const { url, paths } = await serve((_, response) => response.end(JSON.stringify({ overrides })));
  await clientOf(`${url}/api/`).tables(['x y', 'z'], signal);
  expect(paths).toEqual(['/api/v1/config', '/api/v1/a%2Fb/namespaces/x%20y.z/tables?pageToken=']);
});

test.each([
  ['<html>Welcome</html>', '08P01'],
  ['{"namespaces": [1]}', '08P01'],
  ['{"namespaces": [], "next-page-token": "again"}', '54000'],
])('a listing that is answered by %s fails', async (body, sqlState) => {
  const { url } = await serve((_, response) => response.end(body));
  const text = expect.stringContaining('Iceberg catalog "lake"');
  expect(await failureOf(clientOf(url).namespaces([], signal))).toEqual({ sqlState, text });
});

test('a table whose rows the client is to filter is not read', async () => {
  const body = JSON.stringify({ 'read-restrictions': { 'required-row-filter': false } });
  const { url } = await serve((_, response) => response.end(body));
  const loading = clientOf(url).load({ namespace: ['a'], name: 't' });
  expect(await failureOf(loading)).toMatchObject({ sqlState: '0A000' });
});

test('a busy catalog is asked again to read, but not to drop', async () => {
  const { url, paths } = await serve((_, response) =>
    response.writeHead(paths.length === 2 ? 200 : 503).end('{}'),
  );
  const dropping = clientOf(url).dropTable({ namespace: ['a'], name: 't' }, signal);
  expect(await failureOf(dropping)).toMatchObject({ sqlState: '08007' });
  expect(paths).toEqual(['/v1/config', '/v1/config', '/v1/namespaces/a/tables/t']);
});

test('a reply that stalls or runs on is given up, and a cancel ends the wait', async () => {
  const { url } = await serve((_, response) => response.write(Buffer.alloc(2 << 20)));
  const request = { method: 'GET', url: new URL(url), headers: {} } as const;
  expect(await exchange(request, { timeoutMs: 50 })).toEqual({
    status: 0,
    fault: 'it did not answer in 0.05 s',
  });
  expect((await exchange(request, { maxBytes: 1 << 20 })).fault).toBe('its reply is over 1 MiB');
  const canceling = new AbortController();
  const waiting = exchange({ ...request, signal: canceling.signal });
  canceling.abort(new Error('canceled'));
  await expect(waiting).rejects.toThrow('canceled');
});

test.each([
  ['http://me:hush@127.0.0.1', {}],
  ['ftp://127.0.0.1', {}],
  ['http://127.0.0.1', { token: 'hush\r\nx: y' }],
  ['http://127.0.0.1', { token: 'hush', client_secret: 'hush' }],
  ['http://127.0.0.1', { client_id: 'hush' }],
])('%s with %o is refused, and not quoted', (endpoint, login) => {
  expect(() => clientOf(endpoint, login)).toThrow(/^(?!.*hush).*(ENDPOINT|TOKEN|CLIENT)/);
});
