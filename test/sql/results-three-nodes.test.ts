import { expect, test } from 'vitest';
import { AUDITED, auditsIn, leaksIn } from '../harness/audit.ts';
import { LOWERED } from '../harness/cluster.ts';
import { IS_FULL } from '../harness/sample.ts';
import { testResults } from './test-results.ts';

const env = { ...AUDITED, ...LOWERED, SHOAL_FORCE_SPILL: '1', SHOAL_TINY_BATCHES: '1' };
const cluster = testResults({ nodes: 3, slices: 1, env }, { parts: 4 });

test('the queries spilled, and each gave back all its blocks and files', () => {
  const output = cluster().output();
  expect(leaksIn(output)).toEqual([]);
  expect(auditsIn(output).filter(({ spilledBytes }) => spilledBytes > 0).length).toBeGreaterThan(
    IS_FULL ? 500 : 100,
  );
});
