import type { JoinFacts, StepProfile } from '../../profile/document.ts';
import { collocate, keySolution, lieBy, manyMoved } from '../collocation.ts';
import type { Fix, Rule } from '../remedies.ts';
import type { Run } from '../run.ts';
import { count } from '../words.ts';

export const redistribution: Rule = (step, run) => {
  const { exchange } = step;
  const moved = exchange?.kind === 'distribute' ? manyMoved(step, run) : undefined;
  if (!exchange || moved === undefined) return undefined;
  const [reader] = run.above(step);
  // A write moves its rows for the sake of the table that it writes.
  if (!reader || reader.kind === 'write') return undefined;
  const fixes = reader.join
    ? forJoin(step, reader, reader.join, run)
    : forOneSide(step, reader, run);
  if (!fixes) return undefined;
  const keys = exchange.keys.map(({ text }) => text).join(', ');
  return {
    event: `${count(exchange.rows ?? 0)} rows were redistributed among ${run.nodes} nodes by ${keys}.`,
    solution: keySolution(fixes, reader.join ? "the join's key" : 'that key'),
    fixes,
  };
};

/** Where both sides move and only one can have the key, the larger is worth keeping in place. */
function forJoin(moved: StepProfile, step: StepProfile, join: JoinFacts, run: Run) {
  const both = collocate(step, join, run);
  if (both || join.distribution !== 'DS_DIST_BOTH') return both;
  const other = run.step(moved.id === join.build ? join.probe : join.build);
  const isLarger = (moved.exchange?.bytes ?? 0) > (other?.exchange?.bytes ?? Infinity);
  return isLarger ? forOneSide(moved, step, run) : undefined;
}

function forOneSide({ exchange }: StepProfile, reader: StepProfile, run: Run): Fix[] | undefined {
  const ways = exchange?.keys.map((key) => lieBy(key, reader, run));
  return ways?.find((fixes) => fixes !== undefined && fixes.length > 0);
}
