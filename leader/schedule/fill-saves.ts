import { defined } from '../../shared/errors/assert.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { classOf, isWide } from '../../shared/types/value-class.ts';
import { fitsDouble } from '../../shared/vectors/convert.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { boundsIn } from '../adapt/observe.ts';
import type { Save } from '../distribute/physical-plan.ts';
import { type Facts, factsOfClass } from '../specialize/facts.ts';
import { Attempt, Rerun } from './attempt.ts';
import { conform } from './leader-segment.ts';
import type { QueryRun } from './query-run.ts';

const LOT_BYTES = 4 << 20;

export async function fillSaves(saves: readonly Save[], run: QueryRun): Promise<void> {
  for (;;) {
    const attempt = await Attempt.start(run, saves);
    if (saves.length > 0) run.code.compileBeyond(attempt.prepared.sinkFacts);
    try {
      const reports = await attempt.finish();
      for (const save of saves) {
        const facts = defined(attempt.prepared.sinkFacts.get(save), 'facts of a save');
        const own = reports.filter((report) => report.buffer === save.buffer);
        await complete(save, facts, own, run);
      }
      return;
    } catch (error) {
      if (!(error instanceof Rerun)) throw error;
    }
  }
}

/** `reports` has one for each node, or for the first alone. */
async function complete(
  save: Save,
  facts: readonly Facts[],
  reports: readonly BufferReport[],
  run: QueryRun,
): Promise<void> {
  const rowsBefore = (node: number) => reports.slice(0, node).reduce((sum, it) => sum + it.rows, 0);
  const ordinals: number[][] = [];
  for (const numbering of save.numberings ?? []) {
    const first = Number(await numbering.reserve(rowsBefore(reports.length)));
    ordinals.push(run.nodes.map((_, node) => first + rowsBefore(node)));
  }
  run.state.complete(save, { facts: withSeenRanges(save, facts, reports), reports, ordinals });
}

function withSeenRanges(
  { input, columns }: Save,
  facts: readonly Facts[],
  reports: readonly BufferReport[],
): Facts[] {
  // Partial totals depend on which slice took which morsel, so no two runs would be specialised alike.
  const totals = input.kind === 'aggregate' && input.phase === 'partial' ? input.calls : [];
  return facts.map((column, at) => {
    const isTotal = totals.some((total) => total.column.id === columns[at].id);
    const bounds = column.range && !isTotal && boundsIn(reports, at);
    return bounds
      ? { ...column, seen: { min: BigInt(bounds.min), max: BigInt(bounds.max) } }
      : column;
  });
}

/** The leader's wide results go out in doubles where they fit, so that the nodes need no BigInt. */
export function factsOfUpload(type: SqlType, fitsDoubles: boolean): Facts {
  const widest = classOf(type);
  return factsOfClass(type, isWide(widest) && fitsDoubles ? 'int53' : widest);
}

/** Sends the leader's rows to the first node, and holds one lot of them at a time. */
export async function upload(
  save: Save,
  input: AsyncIterable<Batch>,
  run: QueryRun,
): Promise<void> {
  const report = { buffer: save.buffer, rows: 0, bytes: 0, ranges: [] };
  let facts: readonly Facts[] | undefined;
  for await (const { batches, isLast } of inLots(input)) {
    // Of rows that are still to come nothing is known.
    const fits = (at: number) =>
      isLast && batches.every(({ columns, rows }) => fitsDouble(columns[at], rows));
    const shapes = facts ?? save.columns.map(({ type }, at) => factsOfUpload(type, fits(at)));
    facts = shapes;
    const encoded = batches.map((batch) => encodeBatch(conform(batch, shapes)));
    for (const batch of batches) report.rows += batch.rows;
    for (const batch of encoded) report.bytes += batch.length;
    run.upload(save.buffer, encoded);
    // Peers must not ask for the rows before they are there; a lone node takes the last with its task.
    if (!isLast || run.nodes.length > 1) await fillSaves([], run);
  }
  await complete(save, defined(facts, 'facts of an upload'), [report], run);
}

async function* inLots(input: AsyncIterable<Batch>) {
  let batches: Batch[] = [];
  let bytes = 0;
  for await (const batch of input) {
    batches.push(batch);
    bytes += batchBytes(batch);
    if (bytes < LOT_BYTES) continue;
    yield { batches, isLast: false };
    [batches, bytes] = [[], 0];
  }
  yield { batches, isLast: true };
}
