// The HTTP port as any client meets it. browser.test.ts has the pages.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { makeCertificates } from '../../harness/certificates.ts';
import { shoal } from '../../harness/cli.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { freePort } from '../../harness/free-port.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

const PASSWORD = 'the: password';
const ENDLESS = `SELECT max(l.i % r.i)
  FROM generate_series(1, 1000000000) AS l(i), generate_series(1, 1000) AS r(i)`;

let cluster: TestCluster;
let ca: string;
let admin: Awaited<ReturnType<typeof signIn>>;

/** Not `fetch`, which lets nobody set Host. */
async function ask(
  path: string,
  { body = undefined, headers = {}, ...options } = {},
  base?: string,
) {
  const url = new URL(path, base ?? cluster.consoleUrl);
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    servername: 'localhost',
    ca,
    ...options,
  });
  request.end(typeof body === 'object' ? JSON.stringify(body) : body);
  const [response] = await once(request, 'response');
  const answer = await text(response);
  const json =
    answer.startsWith('{') || answer.startsWith('[')
      ? answer
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  return {
    status: response.statusCode,
    headers: response.headers,
    text: answer,
    lines: json,
    json: json[0],
  };
}

function trySignIn(user: string, password = PASSWORD, headers = {}) {
  return ask('/api/sign-in', { body: { user, password }, headers });
}

async function signIn(user: string) {
  const { json } = await trySignIn(user);
  expect(json).toHaveProperty('token');
  const headers = { authorization: `Bearer ${json.token}` };
  const get = (route: string) => ask(`/api/${route}`, { headers });
  const post = (route: string, body = {}) => ask(`/api/${route}`, { headers, body });
  const script = async (sql: string) =>
    (await post('run', { sql })).lines.filter(({ kind }) => kind === 'ended');
  const run = async (sql: string) => (await script(sql)).at(-1);
  return { headers, get, post, script, run };
}

beforeAll(async () => {
  const certificate = makeCertificates(
    tempDir(),
    'IP:127.0.0.1,DNS:localhost,DNS:leader.test,DNS:*.shared.test',
  );
  ca = readFileSync(certificate.ca, 'utf8');
  cluster = await startCluster({
    nodes: 1,
    slices: 1,
    args: [...certificate.flags, '--http-allow-host', 'other.test, Proxy.test:8443'],
    env: { SHOAL_ADMIN_PASSWORD: PASSWORD },
  });
  admin = await signIn('admin');
  const users = {
    ann: '',
    bob: '',
    solo: 'CONNECTION LIMIT 1',
    barred: 'NOLOGIN',
    late: "VALID UNTIL '2001-01-01'",
  };
  const made = Object.entries(users).map(
    ([name, more]) => `CREATE USER ${name} PASSWORD '${PASSWORD}' ${more};`,
  );
  const outcome = await admin.run(`${made.join('')}
    CREATE TABLE hidden AS SELECT n FROM generate_series(1, 10) s(n);
    CREATE TABLE shown (n INTEGER); GRANT ALL ON shown TO ann`);
  expect(outcome.error).toBeUndefined();
});
afterAll(() => cluster?.stop());

describe('other sites', () => {
  test.each([
    ['127.0.0.1:1', 200],
    ['[::1]:8439', 200],
    ['LOCALHOST', 200],
    ['leader.test:8439', 200],
    ['proxy.test', 200],
    ['rebound.test', 403],
    ['localhost.rebound.test', 403],
    ['127.0.0.1.rebound.test', 403],
    ['neighbour.shared.test', 403],
  ])('the host %s gets %i', async (host, status) => {
    const answers = await Promise.all([
      ask('/', { headers: { host } }),
      trySignIn('ann', PASSWORD, { host }),
    ]);
    expect(answers.map((answer) => answer.status)).toEqual([status, status]);
  });

  test.each([
    [{ origin: 'https://leader.test:8439', host: 'leader.test:8439' }, 200],
    [{ origin: 'https://proxy.test:8443', 'sec-fetch-site': 'same-origin' }, 200],
    [{ origin: 'https://other.test' }, 200],
    [{ origin: 'https://proxy.test:1' }, 403],
    [{ origin: 'https://127.0.0.1:1' }, 403],
    [{ origin: 'https://evil.test' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
  ])('%j gets %i, even with a token', async (headers, status) => {
    const answer = await ask('/api/run', {
      body: { sql: 'SELECT 1' },
      headers: { ...admin.headers, ...headers },
    });
    expect(answer.status).toBe(status);
    expect(answer.headers).not.toHaveProperty('access-control-allow-origin');
  });

  test('may link to the page, but neither frame it nor add to it', async () => {
    const { status, headers } = await ask('/', { headers: { 'sec-fetch-site': 'cross-site' } });
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers['content-security-policy']).not.toMatch('unsafe');
  });
});

describe('logins', () => {
  test.each([
    ['ann', 'wrong', '28P01'],
    ['nobody', PASSWORD, '28P01'],
    ['late', PASSWORD, '28P01'],
    ['barred', PASSWORD, '28000'],
    ['', '', '28000'],
  ])('"%s" with "%s" is refused', async (user, password, sqlState) => {
    expect(await trySignIn(user, password)).toMatchObject({ status: 401, json: { sqlState } });
  });

  test('every route needs a token that is still good', async () => {
    const ann = await signIn('ann');
    await ann.post('sign-out');
    for (const headers of [{}, ann.headers]) {
      for (const route of [
        'session',
        'relations',
        'columns',
        'queries',
        'query',
        'code',
        'nodes',
      ]) {
        expect((await ask(`/api/${route}`, { headers })).status).toBe(401);
      }
      expect((await ask('/api/run', { headers, body: { sql: 'SELECT 1' } })).status).toBe(401);
    }
  });

  test('a user who is dropped can see nothing more, and a stranger keeps no connection', async () => {
    await admin.run(`CREATE USER gone PASSWORD '${PASSWORD}'`);
    const gone = await signIn('gone');
    expect(await gone.get('nodes')).toMatchObject({
      status: 200,
      headers: { connection: 'keep-alive' },
    });
    await admin.run('DROP USER gone');
    expect((await gone.get('nodes')).json).toMatchObject({ sqlState: '28000' });
    expect((await ask('/healthz')).headers.connection).toBe('close');
  });

  test('a page that is left frees its place and rolls back, unless it comes back', async () => {
    const [solo, ann, reloaded] = await Promise.all(['solo', 'ann', 'ann'].map(signIn));
    expect((await trySignIn('solo')).json.sqlState).toBe('53300');
    await ann.run('BEGIN; INSERT INTO shown VALUES (1)');
    await reloaded.run('BEGIN');
    for (const tab of [reloaded, ann, solo]) await tab.post('leave');
    await reloaded.get('session');
    await until('the place is free', async () => (await trySignIn('solo')).status === 200);
    expect((await ann.get('session')).status).toBe(401);
    expect((await reloaded.get('session')).json.transaction).toBe('open');
    expect((await reloaded.run('ROLLBACK; SELECT count(*) FROM shown')).result.rows).toEqual([
      ['0'],
    ]);
  });

  test('/metrics is for any user who can log in, and the health checks for anyone', async () => {
    const refused = await ask('/metrics');
    expect(refused).toMatchObject({
      status: 401,
      headers: { 'www-authenticate': expect.stringMatching(/^Basic/) },
    });
    expect((await ask('/metrics', { auth: 'bob:wrong' })).status).toBe(401);
    expect((await ask('/metrics', { auth: `bob:${PASSWORD}` })).text).toMatch(
      /^shoal_queries_total\{.*\} [1-9]/m,
    );
    for (const path of ['/healthz', '/readyz']) {
      expect(await ask(path, { headers: { host: 'any.test' } })).toMatchObject({
        status: 200,
        text: 'ok\n',
      });
    }
  });
});

describe('grants', () => {
  test("hide others' tables, queries and code", async () => {
    const ann = await signIn('ann');
    const { queryId } = await admin.run('SELECT sum(n) FROM hidden');
    const [{ codeKey }] = (await admin.get(`query?id=${queryId}`)).json.profile.plans[0].segments;
    const own = await ann.run('SELECT * FROM hidden');
    expect(own.error.sqlState).toBe('42501');
    for (const route of [
      'columns?schema=public&name=hidden',
      `query?id=${queryId}`,
      `code?id=${queryId}&key=${codeKey}`,
    ]) {
      expect([(await admin.get(route)).status, (await ann.get(route)).status]).toEqual([200, 404]);
    }
    expect((await ann.get(`code?id=${own.queryId}&key=${codeKey}`)).status).toBe(404);
    const users = (await ann.get('queries')).json.ended.map(({ user }) => user);
    expect(new Set(users)).toEqual(new Set(['ann']));
  });

  test('follow SET ROLE, also in a transaction that has failed', async () => {
    const tab = await signIn('admin');
    expect((await tab.run('SET ROLE ann; BEGIN; SELECT 1 / 0')).error.sqlState).toBe('22012');
    const tables = (await tab.get('relations')).json.filter(({ kind }) => kind === 'table');
    expect(tables.map(({ name }) => name)).toEqual(['shown']);
    await tab.post('sign-out');
  });

  test('let only its user or an administrator cancel a query', async () => {
    const [ann, bob] = await Promise.all(['ann', 'bob'].map(signIn));
    const outcome = ann.run(ENDLESS);
    await until('it runs', async () => (await ann.get('queries')).json.running.length > 0);
    const [{ id }] = (await admin.get('queries')).json.running;
    expect((await bob.get('queries')).json.running).toEqual([]);
    expect((await bob.post(`cancel?id=${id}`)).status).toBe(403);
    expect((await ann.post('run', { sql: 'SELECT 1' })).status).toBe(409);
    await admin.post(`cancel?id=${id}`);
    expect(await outcome).toMatchObject({ queryId: id, error: { sqlState: '57014' } });
  });
});

describe('scripts', () => {
  test('give values with every digit, as the shell does', async () => {
    const values = {
      '9007199254740993': 'BIGINT',
      '-12345678901234567890123456.789012345600': 'DECIMAL(38,12)',
      '1969-12-31 23:59:59.999999': 'TIMESTAMP',
      '2024-07-01 12:00:00+05:30': 'TIMESTAMPTZ',
      '0.1': 'REAL',
      NaN: 'DOUBLE',
      true: 'BOOLEAN',
      '[1, NULL]': 'INTEGER[]',
      ' \u{1F41F}\n': 'VARCHAR',
    };
    const casts = Object.entries(values).map(([value, type]) => `'${value}'::${type}`);
    const ann = await signIn('ann');
    const { result } = await ann.run(`SET timezone = 'Asia/Kolkata'; SELECT ${casts}, NULL`);
    expect(result.rows).toEqual([[...Object.keys(values), null]]);
  });

  test('stop at the first error, which points into the script', async () => {
    const sql = 'SELECT 1;\n\n  SELECT nope; CREATE TABLE never (n INTEGER)';
    const [first, second, ...rest] = await admin.script(sql);
    expect([first.result.rows, rest]).toEqual([[['1']], []]);
    expect(second.error).toMatchObject({
      offset: sql.indexOf('nope'),
      message: expect.stringMatching('line 3, column 10'),
    });
  });

  test.each(['COPY shown FROM STDIN', 'COPY shown TO STDOUT'])('cannot %s', async (sql) => {
    expect((await admin.run(sql)).error.sqlState).toBe('0A000');
  });

  test('have their results cut at the limits, and the query stopped', async () => {
    const count = async (sql: string) => {
      const { rows, cutBy } = (await admin.run(sql)).result;
      return [rows.length, cutBy];
    };
    expect(await count('SELECT * FROM generate_series(1, 10000)')).toEqual([10_000, undefined]);
    expect(await count('SELECT * FROM generate_series(1, 100000000000)')).toEqual([10_000, 'rows']);
    expect(await count("SELECT repeat('x', 3000000 + n) FROM generate_series(1, 6) s(n)")).toEqual([
      5,
      'size',
    ]);
    expect((await admin.get('queries')).json.running).toEqual([]);
  });

  test.each([
    [{ body: '{"sql":' }, 400, 'not JSON'],
    [{ body: 'null' }, 400, '"sql" must be a string'],
    [{ body: { sql: 'SELECT 1' }, headers: { 'content-type': 'text/plain' } }, 400, 'Content-Type'],
    [{ body: { sql: ' '.repeat(4_000_000) } }, 413, 'limit of 4 MB'],
    [{ body: { sql: 'SELECT 1;'.repeat(1001) } }, 413, 'at most 1000 statements'],
  ])('are refused if malformed or too large (%#)', async ({ body, headers }, status, message) => {
    const answer = await ask('/api/run', { body, headers: { ...admin.headers, ...headers } });
    expect([answer.status, answer.json.message]).toEqual([
      status,
      expect.stringContaining(message),
    ]);
  });

  test('are all that the console adds to the history', async () => {
    const count = async () => (await admin.get('queries')).json.matches;
    const before = await count();
    await Promise.all(
      ['session', 'relations', 'nodes', 'columns?schema=public&name=shown'].map(admin.get),
    );
    await admin.run('SELECT 1');
    expect(await count()).toBe(before + 1);
  });
});

test('only its own files are served', async () => {
  expect((await ask('/licenses.txt')).text).toMatch(/^== react /m);
  for (const path of ['/../build.json', '/inputs.json', '/constructor', '//']) {
    expect((await ask('/', { path })).status).toBe(404);
  }
});

test('a port that was named and is taken is an error, and a wrong name is one too', async () => {
  const serve = ['serve', '--nodes', '0', '--port', '0', '--pg-port', '0', '--data', tempDir()];
  const [taken, misspelt] = await Promise.all([
    shoal([...serve, '--http-port', new URL(cluster.consoleUrl).port]),
    shoal([...serve, '--http-allow-host', 'https://proxy.test']),
  ]);
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('already in use') });
  expect(misspelt).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('like shoal.example'),
  });
});

test('a default port that is taken is done without, with a warning', { retry: 2 }, async () => {
  // If another leader has it, that will do, unless it stops just now.
  const holder = createServer().listen(8439, '127.0.0.1');
  onTestFinished(() => void holder.close());
  await once(holder, 'listening').catch(() => {});
  const serve = ['serve', '--nodes', '0', '--port', `${await freePort()}`, '--pg-port', '0'];
  const { child, ended } = await startDaemon([...serve, '--data', tempDir()]);
  child.kill();
  expect(await ended).toEqual({
    status: 0,
    stderr: expect.stringMatching(/^shoal: .*8439.*in use.* give --http-port\n$/),
  });
});

test('a leader that drains is alive but not ready, and lets a transaction end', async () => {
  const ann = await signIn('ann');
  await ann.run('BEGIN; INSERT INTO shown VALUES (2)');
  process.kill(cluster.pid);
  await until('it drains', async () => (await ask('/readyz')).status === 503);
  expect((await ask('/healthz')).status).toBe(200);
  expect(await ann.run('COMMIT')).toMatchObject({ command: 'COMMIT' });
  expect(await cluster.exited).toEqual([0, null]);
  expect(cluster.output()).toMatch(
    /^ready flight=\S+ postgres=\S+ console=https:\/\/127\.0\.0\.1:\d+\n$/,
  );
});
