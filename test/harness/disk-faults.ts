// The test's side of disk-faults.cjs.

import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { tempDir } from './temp.ts';

export interface DiskFault {
  /** The step, counted from 1, before which it happens. */
  readonly at: number;
  /** Only the steps that match this pattern count. A step is its verb and its paths. */
  readonly matching?: string;
  readonly error?: 'ENOSPC' | 'EIO';
  /** A process id, or whichever process takes the step. */
  readonly kill?: number | 'writer';
}

export function diskFaults() {
  const folder = tempDir();
  const [plan, steps] = [join(folder, 'plan'), join(folder, 'steps')];
  const preload = JSON.stringify(resolve('test/harness/disk-faults.cjs'));
  return {
    env: { NODE_OPTIONS: `--require ${preload}`, DISK_FAULTS: folder },
    arm(fault: DiskFault) {
      writeFileSync(steps, '');
      writeFileSync(`${plan}.new`, JSON.stringify(fault));
      renameSync(`${plan}.new`, plan);
    },
    /** Gives the steps that were begun. */
    disarm(): string[] {
      rmSync(plan, { force: true });
      return readFileSync(steps, 'utf8').split('\n').slice(0, -1);
    },
  };
}
