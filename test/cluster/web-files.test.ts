import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { startCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';
import { failureOf } from '../harness/failure.ts';
import { startServer } from '../harness/proxy.ts';
import { tempDir } from '../harness/temp.ts';

const oracle = await openOracle();
async function fileOf(query, name = 'file.parquet') {
  const path = join(tempDir(), name);
  await oracle.run(`COPY (${query}) TO '${path}'`);
  return readFileSync(path);
}
const LARGE = 'SELECT n, hash(n) AS h FROM range(300000) t(n)';
const sum = (from) => `SELECT sum(n), count(*) FROM ${from}`;
const SUM = await oracle.rows(sum(`(${LARGE})`));
const large = await fileOf(LARGE);

let site = {};
let seen = [];

/** Serves `site.body` as a careless server might, and knows no HEAD. */
function serve(request, reply) {
  const { body, headers = { etag: '"1"' }, ranges = 'all' } = site;
  const [, from, to] = /^bytes=(\d*)-(\d+)$/.exec(request.headers.range ?? '') ?? [];
  if (request.method !== 'GET') return reply.writeHead(405).end();
  if (from === '' && ranges === 'no suffix') return reply.writeHead(416).end();
  if (to === undefined || ranges === 'none') {
    const accepts = ranges === 'none' ? {} : { 'accept-ranges': 'bytes' };
    return reply.writeHead(200, { ...headers, ...accepts }).end(body);
  }
  const start = from === '' ? Math.max(0, body.length - Number(to)) : Number(from);
  const end = from === '' ? body.length : Math.min(body.length, Number(to) + 1);
  const range = `bytes ${start}-${end - 1}/${body.length}`;
  reply.writeHead(206, { ...headers, 'content-range': range }).end(body.subarray(start, end));
}

const listen = (name) =>
  startServer((request, reply) => {
    seen.push({ name, url: request.url, authorization: request.headers.authorization });
    const [status, location] = site[name]?.(request) ?? [];
    if (status) reply.writeHead(status, location && { location }).end();
    else serve(request, reply);
  });
const [front, mirror] = [await listen('front'), await listen('mirror')];
const cluster = await startCluster({ nodes: 1, slices: 1 });
const { rows } = cluster;
afterAll(() => Promise.all([cluster.stop(), front.stop(), mirror.stop()]));

let files = 0;
const newUrl = (ending = 'parquet') => `${front.url}/${files++}.${ending}`;
beforeEach(() => {
  site = { body: large };
  seen = [];
});

test.each([
  ['ranges and an ETag', {}],
  ['no range from the end', { ranges: 'no suffix' }],
  ['no ranges and no length', { ranges: 'none' }],
  ['no ranges', { ranges: 'none', headers: { 'content-length': large.length } }],
  ['no ETag', { headers: {} }],
])('reads from a server with %s', async (_, habits) => {
  site = { ...site, ...habits };
  expect(await rows(sum(`'${newUrl()}'`))).toEqual(SUM);
  expect(seen.length).toBeLessThan(8);
});

test('a node keeps the file of a server without ranges on disk, not in memory', async () => {
  // Up to 4 MiB would come with the reply that tells the file's size.
  const wide = 'SELECT n, hash(n) AS h, hash(-n) AS g FROM range(300000) t(n)';
  site = { body: await fileOf(wide), ranges: 'none' };
  const totals = 'SELECT sum(n), sum(h % 99), sum(g % 99) FROM';
  expect(await rows(`/* spooled */ ${totals} '${newUrl()}'`)).toEqual(
    await oracle.rows(`${totals} (${wide})`),
  );
  const [[spilled]] = await rows(
    "SELECT spilled_bytes FROM sys_query_history WHERE query_text LIKE '/* spooled */%'",
  );
  expect(Number(spilled)).toBeGreaterThanOrEqual(site.body.length);
});

test('reads CSV, whatever follows the name', async () => {
  site = { body: await fileOf(LARGE, 'file.csv'), ranges: 'none', headers: {} };
  expect(await rows(sum(`'${newUrl('csv')}?format=.json'`))).toEqual(SUM);
});

test.each([
  ['nothing', () => ({})],
  ['only a time that is too recent', (now) => ({ 'last-modified': now, date: now })],
])('caches no file whose version is told by %s', async (_, headersAt) => {
  const [url, headers] = [newUrl(), headersAt(new Date().toUTCString())];
  for (const x of ['1', '2']) {
    site = { body: await fileOf(`SELECT ${x} AS x`), headers };
    expect(await rows(`FROM '${url}'`)).toEqual([[x]]);
  }
  expect(seen).toHaveLength(2);
});

test('URLs that differ only in their queries are different files', async () => {
  const bodies = [await fileOf('SELECT 1 AS x'), await fileOf('SELECT 2 AS x')];
  site.front = ({ url }) => {
    site.body = bodies[url.at(-1)];
  };
  const url = newUrl();
  expect(await rows(`FROM '${url}?v=0'`)).toEqual([['1']]);
  expect(await rows(`SELECT sum(x) FROM read_parquet(['${url}?v=1', '${url}?v=0'])`)).toEqual([
    ['3'],
  ]);
});

test('notices a change in mid-query', async () => {
  site.front = () => {
    site.headers = { etag: `"${seen.length}"` };
  };
  expect((await failureOf(rows(sum(`'${newUrl()}'`)))).text).toContain('changed while');
});

test('a password follows a redirect only on its own server', async () => {
  site.front = ({ url }) => (url === '/next' ? [307, `${mirror.url}/file`] : [302, '/next']);
  expect(await rows(sum(`'${newUrl().replace('//', '//ann:p%40ss@')}'`))).toEqual(SUM);
  const sent = (to) =>
    new Set(seen.filter(({ name }) => name === to).map((each) => each.authorization));
  expect(sent('front')).toEqual(new Set([`Basic ${btoa('ann:p@ss')}`]));
  expect(sent('mirror')).toEqual(new Set([undefined]));
});

test.each([
  [[404], '58P01', 'does not exist'],
  [[403], '42501', 'HTTP 403 Forbidden'],
  [[302, '/again?sig=hunter2'], '58030', 'redirects too many times'],
  [[302, 'file:///a.parquet'], '58030', 'not an HTTP URL'],
  [[], 'XX001', 'not a Parquet file'],
])('explains %j without the query of the URL', async (answer, sqlState, text) => {
  site = { body: Buffer.from('<html>'), front: () => answer };
  const failure = await failureOf(
    rows(`FROM '${newUrl().replace('//', '//ann:hunter2@')}?sig=hunter2'`),
  );
  expect(failure).toEqual({ sqlState, text: expect.stringContaining(text) });
  expect(failure.text).not.toContain('hunter2');
});

test.each(['parquet', 'csv'])(
  'sends the query of a %s URL, and shows it nowhere',
  async (ending) => {
    site.body = await fileOf('SELECT 1 AS x', `file.${ending}`);
    const query = `SELECT * FROM read_${ending}('${newUrl(ending)}?sig=hunter2', filename = true)`;
    for (const verb of ['', 'EXPLAIN', 'EXPLAIN ANALYZE', 'EXPLAIN (SEGMENTS)']) {
      const text = (await rows(`${verb} ${query}`)).join('\n');
      expect(text).toContain(front.url);
      expect(text).not.toContain('hunter2');
    }
    expect(seen.every(({ url }) => url.endsWith('?sig=hunter2'))).toBe(true);
  },
);

test('says when a server does not speak TLS', async () => {
  const { text } = await failureOf(rows(`FROM '${newUrl().replace('http', 'https')}'`));
  expect(text).toContain('USE_SSL false');
});
