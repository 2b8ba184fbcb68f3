import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openTab, startBrowser } from '../../harness/browser.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

const HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script>';
const endless = (name: string) => `SELECT max(l.i % r.i) AS ${name}
  FROM generate_series(1, 1000000000) AS l(i), generate_series(1, 1000) AS r(i)`;

let cluster: TestCluster;
let browser: Browser;
/** The administrator's, who needs no password here. */
let page: Page;
let faults: string[];

beforeAll(async () => {
  [cluster, browser] = await Promise.all([startCluster({ nodes: 2, slices: 1 }), startBrowser()]);
  for (const sql of [
    'CREATE TABLE catches SORTKEY (id) AS SELECT n AS id, n % 4 AS boat FROM generate_series(1, 1000) s(n)',
    "CREATE TABLE boats AS SELECT n AS boat, 'boat ' || n AS name FROM generate_series(0, 3) s(n)",
    "CREATE USER ann PASSWORD 'her password'",
    'GRANT SELECT ON boats TO ann',
  ]) {
    await cluster.query(sql);
  }
  ({ page, faults } = await openTab(browser, cluster.consoleUrl));
});
afterAll(() => Promise.all([browser?.close(), cluster?.stop()]));
// No test may leave the origin, breach the content security policy, or throw.
afterEach(() => expect(faults.splice(0)).toEqual([]));

const link = (name: string | RegExp) => page.getByRole('link', { name, exact: true });
const button = (name: string, tab = page) => tab.getByRole('button', { name, exact: true });
const region = (name: string, tab = page) => tab.getByRole('region', { name, exact: true });
const shows = (place: Locator, text: string | RegExp) =>
  expect.poll(() => place.innerText(), { timeout: 30_000 }).toMatch(text);

async function cells(table: Locator): Promise<string[][]> {
  await table.locator('tbody tr').first().waitFor();
  const rows = await table.locator('tbody tr').all();
  return Promise.all(rows.map((row) => row.locator('td').allTextContents()));
}

async function write(sql: string, tab = page) {
  await tab.getByRole('link', { name: 'Editor', exact: true }).click();
  await tab.getByLabel('SQL editor').press('ControlOrMeta+a');
  await tab.keyboard.press('Delete');
  await tab.keyboard.insertText(sql);
}

async function start(tab = page) {
  await Promise.all([tab.waitForResponse(/api\/run/), tab.keyboard.press('ControlOrMeta+Enter')]);
}

async function run(sql: string, tab = page) {
  await write(sql, tab);
  await start(tab);
  await tab.locator('.results[aria-busy=false]').waitFor();
  return region('Results', tab);
}

function untilStatus(name: string, status: string) {
  const sql = `SELECT status FROM sys_query_history WHERE query_text LIKE 'SELECT max%AS ${name}%'`;
  return until(`it is ${status}`, async () => (await cluster.rows(sql))[0]?.[0] === status);
}

test('the editor runs a script, pages its rows, and finds the place of an error', async () => {
  const results = await run(
    "SELECT 9007199254740993, NULL, 'NULL'; SELECT id FROM catches ORDER BY id;\nSELECT nope",
  );
  await shows(results, /"nope".*line 2, column 8.*42703/s);
  await button('Go to the error').click();
  await page.keyboard.insertText('1 AS ');
  await shows(page.getByLabel('SQL editor'), 'SELECT 1 AS nope');

  await results.getByLabel('Statement').selectOption({ index: 0 });
  expect(await cells(results)).toEqual([['9007199254740993', 'NULL', 'NULL']]);
  expect(await results.locator('td i').count()).toBe(1);
  await results.getByLabel('Statement').selectOption({ index: 1 });
  await button('Next').click();
  await shows(results, /1,000 rows.*\n201\t201\n.*Rows 201 to 400 of 1,000/s);
});

test('the schema browser and completion know the tables, and a selection runs alone', async () => {
  const schemas = page.getByRole('complementary', { name: 'Schemas' });
  await run('CREATE TABLE "Odd name" AS SELECT 7 AS weight_in_grams');
  await schemas.getByText('Odd name').click();
  await shows(schemas, /weight_in_grams\s+integer/);
  await write('SELECT 1 / 0;\nSELECT  FROM ');
  await button('Insert Odd name').click();
  for (const key of ['Home', ...Array(7).fill('ArrowRight')]) await page.keyboard.press(key);
  await page.keyboard.type('weigh');
  await page.getByRole('option', { name: /weight_in_grams/ }).click();
  for (const key of ['Home', 'Shift+End']) await page.keyboard.press(key);
  await button('Run selection').click();
  await shows(region('Results'), /weight_in_grams\s+integer\s+1\t7/);
});

test("a query's page shows its plan, timeline, funnel, code and runs, and survives a reload", async () => {
  // Of the ids 1 to 1,000, a hundred end in 3: half on boat 1, and half on boat 3.
  const sql =
    'SELECT name, count(*) FROM catches JOIN boats USING (boat) WHERE id % 10 = 3 GROUP BY name ORDER BY name';
  await run(sql);
  expect(await cells(await run(sql))).toEqual([
    ['boat 1', '50'],
    ['boat 3', '50'],
  ]);
  // The lines must not depend on measurements, which a render at the wrong moment loses.
  await page.evaluate('void (ResizeObserver.prototype.observe = () => {})');
  await link(/^Profile of query/).click();
  await shows(region('Phases'), /execute [\d.]+ m?s/);
  const [boxes, edges] = ['.step', '.react-flow__edge'].map((kind) => region('Plan').locator(kind));
  await expect.poll(async () => (await boxes.count()) - (await edges.count())).toBe(1);
  await region('Plan')
    .getByRole('link', { name: /^Hash Join.* 100 rows est\./ })
    .click();
  await page.reload();
  await shows(page.getByLabel('Details'), /^Hash Join.*Actual rows\s+100\s.*ProbeRows\s+100\s/s);

  await link('Timeline').click();
  await region('Timeline')
    .getByText(/scan catches/)
    .click();
  await shows(region('Timeline'), /Stream 0.*scan boats.*Node \d, slice 0\s+[\d.]+ m?s\s+1,000/s);

  await link('Scans').click();
  expect((await cells(region('Scan catches'))).map((row) => row.slice(0, 3))).toEqual([
    ['All rows', '1,000', '100%'],
    ['Dropped by the filter', '−900', '90%'],
    ['Returned', '100', '10%'],
  ]);

  await link('Code').click();
  await page
    .getByLabel('Segments')
    .getByText(/scan catches/)
    .click();
  await shows(page.getByLabel('JavaScript'), /function filter/);

  await link('Runs').click();
  await shows(region('Work'), /First run.*Second run.*Segments compiled\s+[1-9]\s+0\s/s);
});

test('a plan too large to show whole opens readable, draws shared rows once, and follows a link', async () => {
  const parts = [2, 3, 4, 5, 6, 7].map(
    (n) => `SELECT max(total) FROM totals JOIN catches ON id = boat_id * ${n}`,
  );
  await run(`WITH totals AS MATERIALIZED (SELECT boat AS boat_id, sum(id) AS total FROM catches GROUP BY 1)
    ${parts.join(' UNION ALL ')}`);
  await link(/^Profile of query/).click();
  const references = region('Plan').getByRole('link', { name: /^The same rows as/ });
  await expect.poll(() => references.count()).toBe(parts.length - 1);
  expect((await references.first().boundingBox()).height).toBeGreaterThan(40);

  const pane = await region('Plan').boundingBox();
  const scans = region('Plan').getByRole('link', { name: /^Scan catches/ });
  // They are further apart than the pane is wide.
  for (const scan of [scans.first(), scans.last()]) {
    await scan.dispatchEvent('click');
    await until('the chosen step is in view', async () => {
      const { x, width } = await scan.boundingBox();
      return x >= pane.x && x + width <= pane.x + pane.width;
    });
  }
});

test('advice comes with its fix, which the editor offers to run', async () => {
  const folder = tempDir();
  await run(`COPY (SELECT n, n % 100 AS part FROM generate_series(1, 200) s(n))
    TO '${folder}/tiny' (FORMAT parquet, PARTITION_BY (part));
    SELECT sum(n) FROM '${folder}/tiny/*/*.parquet'`);
  await link(/^Profile of query/).click();
  await shows(page.getByRole('article'), /read 100 files.*CREATE TABLE/s);
  await button('Open the fix in the editor').click();
  await shows(page.getByLabel('SQL editor'), /SELECT sum.*;\s+CREATE TABLE/s);
  await button('Run selection').click();
  await shows(region('Results'), / 200 in /);
});

test('the nodes show their memory and caches', async () => {
  await link('Nodes').click();
  await shows(region('Leader'), /Code cache\s+[\d.]+ kB/);
  for (const name of ['Node 0', 'Node 1']) {
    await shows(region(name), /Slices\s+1\s.*Resident memory\s+\d+.* MB.*Pool.*Column cache/s);
  }
});

test("users' text is shown as text on every page", async () => {
  const results = await run(`CREATE TABLE "${HOSTILE}" AS SELECT '${HOSTILE}' AS "${HOSTILE}";
    SELECT * FROM "${HOSTILE}" WHERE "${HOSTILE}" <> '${HOSTILE}!'`);
  const showsText = async (place: Locator) => {
    await shows(place, HOSTILE);
    expect(await page.locator('main img, main script').count()).toBe(0);
  };
  expect(await cells(results)).toEqual([[HOSTILE]]);
  await showsText(results.locator('thead'));
  await showsText(page.getByRole('complementary', { name: 'Schemas' }));
  await link(/^Profile of query/).click();
  const places = {
    Plan: '.react-flow',
    Timeline: '.timeline',
    Scans: '.scan',
    Code: '.code-tab',
    SQL: '.query-page .code',
  };
  for (const [view, place] of Object.entries(places)) {
    await link(view).click();
    await showsText(page.locator(place));
  }
  await showsText((await run(`SELECT '${HOSTILE}'::INTEGER`)).getByRole('alert'));
  await link('Queries').click();
  await page.getByLabel('Status').selectOption('failed');
  await page.getByLabel('Search').fill('ONERROR');
  await shows(region('History'), '1 of 1');
  await showsText(region('History'));
  await region('History').getByRole('link').click();
  await showsText(page.getByRole('alert'));
});

test('Cancel stops a query and the rest of its script, from the editor or the list', async () => {
  await write(`${endless('in_editor')}; DROP TABLE boats`);
  await start();
  await untilStatus('in_editor', 'running');
  await link(/^Watch query/).click();
  await shows(page.locator('.query-page'), /running.*Aggregate/s);
  await link('Editor').click();
  await button('Cancel').click();
  await shows(region('Results'), /^Canceled/);
  await untilStatus('in_editor', 'canceled');
  expect(await cluster.rows('SELECT count(*) FROM boats')).toEqual([['4']]);

  const ended = cluster.query(endless('elsewhere')).catch((error) => error.sqlState);
  await link('Queries').click();
  await region('Running').getByRole('button').click();
  expect(await ended).toBe('57014');
  await shows(region('Running'), 'Nothing is running');
});

test('a user signs in, has her own grants and history, and stops her query by closing the page', async () => {
  await link('Queries').click();
  const others = await region('History').getByRole('link').first().getAttribute('href');
  const { page: tab, faults } = await openTab(browser, cluster.consoleUrl);
  await button('Sign out', tab).click();
  await tab.getByLabel('User').fill('ann');
  for (const password of ['a guess', 'her password']) {
    await tab.getByLabel('Password').fill(password);
    await button('Sign in', tab).click();
    await shows(
      tab.locator('body'),
      password === 'a guess' ? 'authentication failed' : /ann\s+Sign out/,
    );
  }
  await shows(tab.getByRole('complementary', { name: 'Schemas' }), /public\s+1\s+boats/);
  await shows(await run('SELECT * FROM catches', tab), 'permission denied');
  await tab.goto(`${cluster.consoleUrl}/${others}`);
  await shows(tab.getByRole('alert'), 'no query of yours');

  await write(endless('abandoned'), tab);
  await start(tab);
  await untilStatus('abandoned', 'running');
  await tab.close();
  await untilStatus('abandoned', 'canceled');
  expect(faults).toEqual([]);
});

test('a page of another origin can neither call the console nor reach it by its own name', async () => {
  const site = createServer((_, response) => response.end('another site')).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const tab = await browser.newPage();
  onTestFinished(() => tab.close().then(() => void site.close()));
  await tab.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  const url = `${cluster.consoleUrl}/api/sign-in`;
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"user":"","password":""}',
  };
  await expect(tab.evaluate(([url, init]) => fetch(url, init), [url, init])).rejects.toThrow(
    'Failed to fetch',
  );

  // A form needs no leave to be sent.
  await tab.setContent(
    `<form method="post" enctype="text/plain" action="${url}"><button>Send</button></form>`,
  );
  const [posted] = await Promise.all([tab.waitForResponse(url), button('Send', tab).click()]);
  expect(posted.status()).toBe(403);
  await tab.waitForURL(url);

  const rebound = await tab.goto(cluster.consoleUrl.replace('127.0.0.1', 'rebound.test'));
  expect(rebound.status()).toBe(403);
  expect(await rebound.text()).toMatch('--http-allow-host');
});
