import { setFlagsFromString } from 'node:v8';

/** For a process that is a leader and nothing else. The flags hold for all of it. */
export function tuneV8(): void {
  // A leader mostly waits, so V8 would keep its heap tight, and mark all of it every few dozen queries.
  setFlagsFromString('--heap-growing-percent=100');
  // Most code here runs a few times a query, too seldom for V8 to leave its interpreter unasked.
  setFlagsFromString('--always-sparkplug');
  // Optimising code that runs a few times a query costs more than it gains. A loop over rows
  // still gets there within milliseconds. Later versions of Node have no such flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
}
