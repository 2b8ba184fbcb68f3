import type { Plan, Window } from '../../plan/plan.ts';
import { rewriteInputs } from '../rewrite.ts';
import { windowInputs } from '../scope.ts';
import { gathersFor, sortsFor } from '../window-order.ts';

/**
 * Windows that do not read each other's results may be stacked in any order. Those of one partition
 * and order become one. The others are arranged so that as many as possible find their rows already
 * sorted, or at least together, as the window below leaves them.
 */
export function shareWindowSorts(plan: Plan): Plan {
  if (plan.kind !== 'window') return rewriteInputs(plan, shareWindowSorts);
  const stack = stackOf(plan, []);
  return arrange(merge(stack)).reduce(
    (input: Plan, window) => ({ ...window, input }),
    shareWindowSorts(stack[0].input),
  );
}

/** From the bottom up. */
function stackOf(window: Window, above: readonly Window[]): Window[] {
  const stack = [window, ...above];
  const { input } = window;
  if (input.kind !== 'window') return stack;
  const read = new Set(stack.flatMap(windowInputs));
  return input.calls.some(({ column }) => read.has(column.id)) ? stack : stackOf(input, stack);
}

function merge(stack: readonly Window[]): Window[] {
  const merged: Window[] = [];
  for (const window of stack) {
    const at = merged.findIndex((it) => sortsFor(it, window) && sortsFor(window, it));
    if (at < 0) merged.push(window);
    else merged[at] = { ...merged[at], calls: [...merged[at].calls, ...window.calls] };
  }
  return merged;
}

/** Starts from the coarsest partitions and the longest order, and goes on with the best fit. */
function arrange(windows: readonly Window[]): Window[] {
  const left = windows.toSorted(
    (a, b) => a.partitionBy.length - b.partitionBy.length || b.orderBy.length - a.orderBy.length,
  );
  const arranged: Window[] = [];
  let start = left[0];
  while (left.length > 0) {
    const below = arranged.at(-1) ?? start;
    const next =
      left.find((it) => sortsFor(below, it)) ?? left.find((it) => gathersFor(start, it)) ?? left[0];
    if (!gathersFor(start, next)) start = next;
    arranged.push(...left.splice(left.indexOf(next), 1));
  }
  return arranged;
}
