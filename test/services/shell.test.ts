// `shoal sql` as a person at a terminal sees it. The terminal is 60 columns by 20 rows.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { tempDir } from '../harness/temp.ts';
import { openTerminal } from '../harness/terminal.ts';

const home = tempDir();
let cluster: TestCluster;
let terminal: ReturnType<typeof openTerminal>;

const start = (args = [], after = '') =>
  openTerminal(['sql', '--connect', cluster.address, ...args], { home, after });
const shows = (pattern, on = terminal) => on.until((screen) => expect(screen).toMatch(pattern));
const showsExactly = (...lines) =>
  terminal.until((screen) => expect(screen).toBe(lines.join('\n')));

beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
  await cluster.query('CREATE TABLE orders (id INTEGER NOT NULL, placed DATE, "Total Due" REAL)');
  await cluster.query('CREATE SCHEMA sales');
  await cluster.query('CREATE VIEW sales.regions AS SELECT 1 AS planet');
  terminal = start();
  terminal.type('\\timing off\r');
  await shows(/timing is off/);
});
beforeEach(async () => {
  terminal.press('C-c', 'C-l');
  await showsExactly('shoal>');
});
afterAll(async () => {
  terminal?.close();
  await cluster?.stop();
});

test('a statement of several lines is edited, run and recalled as one', async () => {
  terminal.type("SELECT 12 AS n,\r'語😀' AS t");
  terminal.press('Up', 'Home', 'M-f', 'Right', 'Right', 'BSpace', '4', 'Down', 'End');
  const typed = ['shoal> SELECT 42 AS n,', "   ... '語😀' AS t"];
  await showsExactly(...typed);
  expect(terminal.ask('#{cursor_x},#{cursor_y}')).toBe('18,1');
  terminal.type(';\r');
  const table = ['  n | t', '----+------', ' 42 | 語😀', '(1 row)'];
  await showsExactly(typed[0], `${typed[1]};`, ...table, 'shoal>');
  terminal.press('C-l', 'Up');
  await showsExactly(typed[0], `${typed[1]};`);
});

test('a profile follows the rows, and comes before an error', async () => {
  terminal.type('PRAGMA enable_profiling; SELECT count(*) FROM range(5);\r');
  await shows(/Phases \(ms\).*\nExecution: 1 row in [\d.]+ ms\nshoal>$/s);
  terminal.type('SELECT sum(1 / n) FROM range(5) t(n);\r');
  await shows(/Execution: failed after .*division by zero/s);
  terminal.type('PRAGMA disable_profiling; SELECT 6 * 7;\r');
  await shows(/42\n\(1 row\)\nshoal>$/);
});

test('a long line wraps, and leaves nothing behind when it shrinks', async () => {
  terminal.type(`SELECT ${'x'.repeat(50)}`);
  await showsExactly(`shoal> SELECT ${'x'.repeat(45)}`, 'xxxxx');
  terminal.press('C-w');
  await showsExactly('shoal> SELECT');
});

test('a paste waits for Enter, and may be taller than the terminal', async () => {
  terminal.paste(`SELECT\t0;\nSELECT 0\n${'+ 1\n'.repeat(30)}AS total;\n`);
  await shows(/\.\.\. AS total;\n {3}\.\.\.$/);
  terminal.press('Enter');
  await shows(/total\n-+\n +30\n\(1 row\)\nshoal>$/);
});

test.each([
  ['sel', 'select'],
  ['SELECT * FROM ord', 'SELECT * FROM orders'],
  ['FROM sal\tr', 'FROM sales.regions'],
  ['FROM orders WHERE pla', 'FROM orders WHERE placed'],
  ['FROM orders, sales.regions AS r WHERE r.pl', 'FROM orders, sales.regions AS r WHERE r.planet'],
  ['SELECT tot', 'SELECT "Total Due"'],
  ['SELECT "Total D', 'SELECT "Total Due"'],
  ['\\ti', '\\timing'],
  ['FROM orders o WHERE o.', 'FROM orders o WHERE o.\n"Total Due"  id           placed'],
])('Tab completes %j', (typed, completed) => {
  terminal.type(`${typed}\t`);
  return showsExactly(`shoal> ${completed}`);
});

test('a result is cut to fit, unless \\fit is off', async () => {
  const sql = "SELECT n, repeat('ab', 99) AS t FROM generate_series(1, 5000) g(n) ORDER BY n";
  terminal.type(`${sql};\r`);
  const row = (n) => `${String(n).padStart(5)} | ${'ab'.repeat(25)}…`;
  const rows = [...[1, 2, 3, 4, 5, 6, 7].map(row), '    … | …'];
  rows.push(...[4995, 4996, 4997, 4998, 4999, 5000].map(row));
  await shows(`${rows.join('\n')}\n(5000 rows, 13 shown; \\fit shows all)`);

  terminal.type(`SELECT ${Array(9).fill('1234567890123')};\r`);
  await shows(/ (1234567890123 \| ){3}…\n\(1 row; 9 columns, 3 shown;/);

  terminal.type("\\fit\rSELECT repeat('z', 70) || 'end';\r\\fit\r");
  await shows(/zend\n\(1 row\)\n.*\n.fit is on/);
});

test('control characters in data are shown, and not obeyed', async ({ onTestFinished }) => {
  const title = "chr(27) || ']2;taken' || chr(7)";
  terminal.type(`SELECT ${title} AS v;\rSELECT (${title})::INT;\r`);
  await shows(/\\x1b\]2;taken\\x07[\s\S]*ERROR 22P02[\s\S]*taken/);
  expect(terminal.ask('#{pane_title}')).not.toBe('taken');

  const csv = start(['--format', 'csv', '-c', `SELECT ${title} AS v`]);
  onTestFinished(csv.close);
  await shows('v\n\\u001b]2;taken\\u0007\nstatus 0', csv);
});

test('a long query shows its progress, and Ctrl-C cancels only the query', async () => {
  terminal.type('SET app.kept = 7;\r');
  terminal.type('SELECT max(n % 7) FROM generate_series(1, 1e12::BIGINT) t(n);\r');
  await shows(/\d+% [█░]{30} [\d.]+ s running$/);
  terminal.press('C-c');
  await shows(/;\nERROR 57014: the query was canceled\nshoal>$/);
  const sql = "SELECT status FROM sys_query_history WHERE query_text LIKE 'SELECT max%'";
  await vi.waitFor(async () => expect(await cluster.rows(sql)).toEqual([['canceled']]), 30_000);
  terminal.type('\\timing on\rSHOW app.kept;\r\\timing off\r');
  await shows(/ 7\n\(1 row\)\nTime: [\d.]+ m?s\n.*\n.timing is off/);
});

test('backslash commands list and describe', async () => {
  terminal.type('\\dt\r');
  await shows(/ public \| orders {2}\| base table\n sales {2}\| regions \| view\n\(2 rows\)/);
  terminal.type('\\dt *.reg*\r');
  await shows(/-\n sales {2}\| regions \| view\n\(1 row\)/);
  terminal.type('\\dn\r');
  await shows(/ public\n sales\n\(\d rows/);
  terminal.type('\\d orders\r');
  await shows(/ id +\| INTEGER +\| NO[\s\S]*\(3 rows/);
  terminal.type('\\nope\r\\?\r');
  await shows(/there is no command \\nope[\s\S]*This help/);
});

test('the next shell has the history, without credentials', async ({ onTestFinished }) => {
  terminal.type("SELECT 'kept' AS v;\rCREATE USER ann PASSWORD 'hunter22';\rSELECT 'last';\r");
  await shows(/ last\n\(1 row\)/);
  const file = join(home, '.shoal_history');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toContain('hunter22');

  const output = join(home, 'output');
  const next = start([], `> ${output}`);
  onTestFinished(next.close);
  await shows(/shoal>$/, next);
  next.type('kept');
  next.press('C-r', 'Enter', 'C-d');
  await shows(/status 0$/, next);
  expect(readFileSync(output, 'utf8')).toBe(' v\n------\n kept\n(1 row)\n');
});

test('with nowhere to draw, it still reads statements and commands', async ({ onTestFinished }) => {
  const plain = start([], '2> /dev/null');
  onTestFinished(plain.close);
  plain.type('SELECT 6 *\r7 AS n;\r\\dt reg*\r\\q\r');
  await shows(/ 42\n\(1 row\)\n[\s\S]*regions \| view\n\(1 row\)\nstatus 0$/, plain);
});

test('it leaves the terminal as it found it', async ({ onTestFinished }) => {
  const brief = start([], "; stty -a | grep -o '.icanon'");
  onTestFinished(brief.close);
  await shows(/shoal>$/, brief);
  brief.type('\\q\r');
  await shows(/\n icanon\nstatus 0$/, brief);
});
