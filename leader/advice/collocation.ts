// Which DISTKEYs would let rows meet where they lie.

import type { ColumnOrigin, JoinFacts, KeyProfile, StepProfile } from '../profile/document.ts';
import { copyToTable, distribute, type Fix } from './remedies.ts';
import { isScan, type Run, type ScanStep } from './run.ts';
import { sqlName } from './words.ts';

/** An exchange is large once this much crosses the network. */
const MIN_MOVED_ROWS = 500_000;
const MIN_MOVED_BYTES = 50e6;
/** A key with fewer values, or a commoner one, would fill the buckets unevenly. */
const MIN_KEY_VALUES = 200;
const MAX_VALUE_SHARE = 0.05;

/** The rows of an exchange that went to another node, once for each node, if they are many. */
export function manyMoved(step: StepProfile, run: Run): number | undefined {
  const { exchange, id } = step;
  const { nodes } = run;
  if (!exchange || exchange.kind === 'local' || exchange.repeats !== undefined) return undefined;
  const copies = (exchange.rows ?? 0) * (nodes - 1);
  const rows = exchange.kind === 'broadcast' ? copies : copies / nodes;
  // A join pulls the rows of its table itself.
  const { counters } = run.above(step).find(({ join }) => join?.build === id) ?? step;
  return rows >= MIN_MOVED_ROWS || counters.BytesReceived >= MIN_MOVED_BYTES ? rows : undefined;
}

export function keySolution(fixes: readonly Fix[], purpose: string): string {
  const copies = fixes.some(({ sql }) => sql.startsWith('CREATE'));
  const files = copies ? ' Files have none, so query their copy instead.' : '';
  return `With ${purpose} as the DISTKEY, the rows need not move.${files}`;
}

/** The fewest changes by which both sides of a join would lie by one of its keys. */
export function collocate(step: StepProfile, { keys }: JoinFacts, run: Run): Fix[] | undefined {
  const ways = keys.flatMap(({ probe, build }) => {
    if (probe.origin?.bucketFamily !== build.origin?.bucketFamily) return [];
    const [left, right] = [probe, build].map((key) => lieBy(key, step, run));
    if (!left || !right) return [];
    // One table cannot lie by two columns.
    const clashes = left.some((a) => right.some((b) => a.subject === b.subject && a.sql !== b.sql));
    return clashes ? [] : [[...left, ...right]];
  });
  const [best] = ways.sort((a, b) => a.length - b.length);
  return best?.length > 0 ? best : undefined;
}

/**
 * The changes by which rows would come to `reader` lying by the key: none if they do. Undefined if
 * no DISTKEY would see to that, or it would do harm.
 */
export function lieBy({ origin }: KeyProfile, reader: StepProfile, run: Run): Fix[] | undefined {
  const step = run.step(origin?.step);
  if (!origin?.bucketFamily || !isScan(step) || !staysPut(step, origin, reader, run)) {
    return undefined;
  }
  const { layout } = step.scan;
  const { column, distinctValues = Infinity, commonestShare = 0 } = origin;
  if (layout?.distKey === column) return [];
  if (distinctValues < MIN_KEY_VALUES || commonestShare > MAX_VALUE_SHARE) return undefined;
  if (layout) {
    return usesDistKey(step, run) ? undefined : [distribute(layout, `DISTKEY ${sqlName(column)}`)];
  }
  const copy = copyToTable(step, run, `DISTKEY (${sqlName(column)})`);
  return copy.length > 0 ? copy : undefined;
}

/** Whether the query joins or groups by the table's DISTKEY, and so would lose by another. */
export function usesDistKey({ scan }: ScanStep, run: Run): boolean {
  return run.plan.steps
    .flatMap(({ join, exchange }) => [
      ...(join?.keys.flatMap(({ probe, build }) => [probe, build]) ?? []),
      ...(exchange?.keys ?? []),
    ])
    .some(
      ({ origin }) =>
        origin !== undefined &&
        origin.column === scan.layout?.distKey &&
        run.step(origin.step)?.scan?.source === scan.source,
    );
}

/** Whether nothing between the scan and the reader's own exchange would move rows off that key. */
function staysPut(scan: ScanStep, origin: ColumnOrigin, reader: StepProfile, run: Run): boolean {
  const above = run.above(scan);
  if (!above.includes(reader)) return false;
  return above.slice(0, above.indexOf(reader)).every((step) => {
    const { exchange, join, site, kind, id } = step;
    if (site === 'leader' || kind === 'union' || join?.type === 'full') return false;
    if (!exchange) return true;
    if (run.isShared(step)) return false;
    const isByKey = exchange.keys.some(
      (key) => key.origin?.step === origin.step && key.origin.column === origin.column,
    );
    return exchange.kind === 'local' || isByKey || reader.inputs.includes(id);
  });
}
