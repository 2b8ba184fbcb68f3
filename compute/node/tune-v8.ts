import { setFlagsFromString } from 'node:v8';
import { DRIVER_PREFIX } from '../../shared/runtime/segment.ts';

/** Later versions of V8 lack some of the flags, and have a quicker compiler for warm code. */
const IS_NODE_20 = process.versions.node.startsWith('20.');
/** A stream that lasts longer may be stuck in one call of a loop that is not yet optimised. */
const SHORT_STREAM_MS = 100;

const NODE_20_FLAGS = [
  // Six times the usual. A kernel still gets there within a few batches, but what runs once a morsel
  // is not optimised, at some 50 ms a function, on the cores that the slices need.
  '--interrupt-budget=400000',
  // A kernel is soon called again, so to enter optimised code in mid-loop only compiles it once more.
  '--no-use-osr',
  // A quarter of the usual. It is enough for the hot loops, and much of compiling went on the rest.
  '--max-inlined-bytecode-size-cumulative=230',
];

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
  // Exchanged messages count as heap, which is small. V8 would mark all of it for each 7 MB of them.
  '--heap-growing-percent=300',
  ...(IS_NODE_20 ? NODE_20_FLAGS : []),
];

/** Call before any slice starts. The flags hold for the whole process. */
export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}

let longStreams = 0;

/** Lets V8 enter optimised code in mid-loop from when a stream proves long until it has ended. */
export function tuneV8For(stream: Promise<unknown>): void {
  if (!IS_NODE_20) return;
  const timer = setTimeout(async () => {
    if (longStreams++ === 0) setFlagsFromString('--use-osr');
    await stream;
    if (--longStreams === 0) setFlagsFromString('--no-use-osr');
  }, SHORT_STREAM_MS);
  void stream.then(() => clearTimeout(timer));
}
