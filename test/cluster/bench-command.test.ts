import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shoal } from '../harness/cli.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { tempDir } from '../harness/temp.ts';

const FILES = {
  'setup.sql': 'CREATE OR REPLACE VIEW numbers AS SELECT * FROM generate_series(1, 100) t(n)',
  'above.sql': 'SELECT n FROM numbers WHERE n > $1',
  'total.sql': 'SELECT sum(n) FROM numbers;',
  'broken.sql': 'SELECT\nnothing',
  'params.json': '{"above": [[90], [80], [70]]}',
};

const cwd = tempDir();
let cluster: TestCluster;
beforeAll(async () => {
  for (const [name, contents] of Object.entries(FILES)) writeFileSync(join(cwd, name), contents);
  cluster = await startCluster({ nodes: 1, slices: 1 });
});
afterAll(() => cluster?.stop());

const bench = (args) =>
  shoal(['bench', '--connect', cluster.address, '--setup', 'setup.sql', ...args], { cwd });

test('each kind of run is what it says, on a new server and on a warm one', async () => {
  for (const isWarm of [false, true]) {
    const flags = ['--params', 'params.json', '--runs', '3', '--format', 'json'];
    const { stdout, stderr } = await bench(['above.sql', 'total.sql', ...flags]);
    expect(stderr).toBe('');
    const reports = JSON.parse(stdout);
    expect(reports.map(({ file }) => file)).toEqual(['above.sql', 'total.sql']);
    for (const { cold, compileOnly, second, later, alreadyCompiled } of reports) {
      const segments = cold.segmentsCompiled;
      expect(segments).toBeGreaterThan(0);
      for (const run of [cold, compileOnly]) {
        expect(run).toMatchObject({ segmentsCompiled: segments, segmentsReused: 0 });
      }
      for (const run of [second, ...later.runs]) {
        expect(run).toMatchObject({ segmentsCompiled: 0, segmentsReused: segments });
      }
      expect(later.medianMs).toBe(later.runs.map(({ ms }) => ms).sort((a, b) => a - b)[1]);
      expect(alreadyCompiled).toBe(isWarm);
    }
    const [{ cold, second, later }] = reports;
    expect([cold, second, ...later.runs].map(({ rows }) => rows)).toEqual([10, 20, 30, 10, 20]);
  }
});

test('a failing file is named, and the times before it are kept', async () => {
  const { status, stdout, stderr } = await bench(['total.sql', 'broken.sql', '--runs', '1']);
  expect(status).toBe(1);
  expect(stderr).toMatch(/broken\.sql: .*line 2/);
  const runs = [...stdout.matchAll(/^ total\.sql \| (.*?) +\| +\d+\.\d /gm)].map(([, run]) => run);
  expect(runs).toEqual(['cold', 'compile only', 'second', 'median of 1 later']);
});
