// What keeps a profile small, and free of credentials.

import { concealUrls, mayHoldSecret } from '../sql/conceal.ts';

export const MAX_PLANS = 16;
/** These are for all of a statement's plans together. */
export const MAX_STEPS = 1000;
const MAX_STREAMS = 500;
const MAX_SEGMENTS = 500;
export const MAX_SLICES = 4096;
/** With more nodes, figures by node are left out. */
export const MAX_NODES = 128;
/** Of keys, columns, reasons and the like. */
export const MAX_ITEMS = 16;
const MAX_CHARACTERS = 500;

const QUOTED = /'(?:[^']|'')*'?/g;

/** What a profile keeps of a line that may quote the statement, or name its files. */
export function keptLine(line: string): string {
  let kept = line.length > MAX_CHARACTERS ? `${cut(line)}…` : line;
  if (kept.includes('://')) kept = concealUrls(kept);
  return kept.includes("'") && mayHoldSecret(kept) ? withoutStrings(kept) : kept;
}

/** Whether a name can be kept whole, as it must be if a statement is to be made of it. */
export function isKept(name: string): boolean {
  return keptLine(name) === name;
}

export function withoutStrings(line: string): string {
  return line.replace(QUOTED, "'…'");
}

/** A copy, since a slice would keep the whole text alive. */
function cut(line: string): string {
  return Buffer.from(line.slice(0, MAX_CHARACTERS)).toString();
}

/** To a microsecond, for a time. */
export function rounded(value: number): number {
  return Number.isInteger(value) ? value : Math.round(value * 1000) / 1000;
}

/** How many of each a statement's plans may still list, and how many they have left out. */
export class Room {
  readonly left = { steps: MAX_STEPS, streams: MAX_STREAMS, segments: MAX_SEGMENTS };
  readonly omitted: Partial<Record<'plans' | keyof Room['left'], number>> = {};

  /** The first of the items, as many as there is room for. */
  take<Item>(kind: keyof Room['left'], items: readonly Item[]): Item[] {
    const kept = items.slice(0, this.left[kind]);
    this.left[kind] -= kept.length;
    if (kept.length < items.length) {
      this.omitted[kind] = (this.omitted[kind] ?? 0) + items.length - kept.length;
    }
    return kept;
  }
}
