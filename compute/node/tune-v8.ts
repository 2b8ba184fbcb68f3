import { setFlagsFromString } from 'node:v8';
import { DRIVER_PREFIX } from '../../shared/runtime/segment.ts';

const FLAGS = [
  // A segment's drivers are new closures in each run, so V8 would optimise them anew each time,
  // kernels inlined. They run once a batch: that cost far more than it gained.
  `--turbo-filter=-${DRIVER_PREFIX}*`,
  // A branch that only a kernel's first rows take must leave feedback, or the next run deoptimises.
  '--no-lazy-feedback-allocation',
  // Cached segments keep their machine code however long they go unused.
  '--no-flush-bytecode',
  // Most code here runs a few times a query, too seldom for V8 to leave its interpreter unasked.
  '--always-sparkplug',
  // Six times the usual. A kernel still gets there within a few batches, but what runs once a morsel
  // is not optimised, at some 50 ms a function, on the cores that the slices need. Later versions of
  // V8 lack the flag.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=400000'] : []),
];

/** Call before any slice starts. The flags hold for the whole process. */
export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
