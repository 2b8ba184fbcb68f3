import { setImmediate } from 'node:timers/promises';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { bytesOf } from '../../shared/memory/copy-bytes.ts';
import { NestedWriter } from '../../shared/types/nested-writer.ts';
import { copyRows, rowRange } from '../../shared/vectors/select.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { writeItem } from '../../shared/vectors/write-item.ts';
import type { RecursiveNode } from '../distribute/physical-plan.ts';
import type { Column } from '../plan/expr.ts';
import type { QueryRun } from './query-run.ts';

const MAX_ROUNDS = 1_000_000;
/** The leader holds the rows of one round and, for UNION without ALL, of all rounds. */
const MAX_HELD_ROWS = 10_000_000;

/** Gives each round's rows as they come, so a LIMIT above ends a recursion that has no end. */
export async function* recurse(
  node: RecursiveNode,
  anchor: AsyncIterable<Batch>,
  nextRound: () => AsyncIterable<Batch>,
  run: QueryRun,
): AsyncGenerator<Batch> {
  const seen = node.distinct ? new SeenRows(node.columns) : undefined;
  for (let round = 0, input = anchor; round <= MAX_ROUNDS; round++, input = nextRound()) {
    const added: Batch[] = [];
    let rows = 0;
    for await (const given of input) {
      const batch = seen?.takeNew(given) ?? given;
      if (batch.rows === 0) continue;
      rows += batch.rows;
      if ((seen?.size ?? rows) > MAX_HELD_ROWS) throw tooLong('holds more than 10,000,000 rows');
      added.push(batch);
      yield batch;
    }
    if (rows === 0) return;
    run.state.lastRows.set(node.id, added);
    run.profile.count(node, { Rounds: 1 });
    // A round that stays on the leader would otherwise never let it hear other clients, or a cancel.
    await setImmediate();
  }
  throw tooLong('has run for 1,000,000 rounds');
}

function tooLong(what: string): ShoalError {
  return new ShoalError('programLimitExceeded', `a recursive query ${what}`, {
    hint: 'Its data may have a cycle, or its step may lack a condition that ends it.',
  });
}

class SeenRows {
  private readonly keys = new Set<string>();
  private readonly writer = new NestedWriter();

  constructor(private readonly columns: readonly Column[]) {}

  get size(): number {
    return this.keys.size;
  }

  /** The rows that were not seen before. They now have been. */
  takeNew(batch: Batch): Batch {
    const { keys, writer, columns } = this;
    const fresh = rowRange(0, batch.rows).filter((row) => {
      writer.length = 0;
      for (const [at, { type }] of columns.entries())
        writeItem(writer, batch.columns[at], row, type);
      const before = keys.size;
      return keys.add(bytesOf(writer.bytes).toString('latin1', 0, writer.length)).size > before;
    });
    return copyRows(batch, fresh, HEAP);
  }
}
