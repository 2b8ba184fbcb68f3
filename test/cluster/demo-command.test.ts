import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shoal } from '../harness/cli.ts';
import { tempDir } from '../harness/temp.ts';

test('the demo shows an answer, its plan, the pruning and both times, and tidies up', async () => {
  const folder = tempDir();
  const { status, stdout, stderr } = await shoal(['demo'], {
    cwd: folder,
    env: { TMPDIR: folder },
  });
  expect([status, stderr]).toEqual([0, '']);

  // One event in eight is a purchase, and half of the months are late ones.
  const purchases = [...stdout.matchAll(/^ [a-z ]+\| +(\d+) \| +\d+\.\d\d$/gm)];
  expect(purchases).toHaveLength(4);
  const total = purchases.reduce((sum, [, count]) => sum + Number(count), 0);
  expect(total / (3_024_000 / 16)).toBeCloseTo(1, 1);

  expect(stdout).toMatch(/DS_[A-Z_]+/);
  expect(stdout).toContain('files: 42/84');
  expect(stdout).toMatch(/^First run: +[\d.]+ ms \(segments compiled: [1-9]/m);
  expect(stdout).toMatch(/^Second run: +[\d.]+ ms \(segments compiled: 0, reused: [1-9]/m);
  expect(readdirSync(folder)).toEqual([]);
});
