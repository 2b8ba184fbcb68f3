import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { JobControl } from '../../../compute/slice/job-control.ts';
import { SliceJob } from '../../../compute/slice/slice-job.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';

test.each([
  ['output', ['wait'], true, 60_000],
  ['input', [], false, 60_000],
  ['slice', [undefined], true, 0],
])('a job that waits for its %s counts that wait alone', async (cause, pauses, sealed, turnMs) => {
  const runner = { run: () => pauses.values() };
  const job = new SliceJob(1, JobControl.create(HEAP), () => runner);
  job.add({ morsels: [{}], sealed });
  job.takeTurn(turnMs);
  await sleep(20);
  job.add({ morsels: [], sealed: true });
  const { pausedMs } = job.takeTurn(60_000).times;
  expect(pausedMs[cause]).toBeGreaterThan(15);
  for (const other of ['input', 'output'].filter((it) => it !== cause))
    expect(pausedMs[other]).toBe(0);
});
