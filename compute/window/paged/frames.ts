import type { Allocator } from '../../../shared/memory/allocator.ts';
import { keysOf } from '../../../shared/runtime/sort/normalize.ts';
import type { Frame, FrameBound } from '../../../shared/task/window-spec.ts';
import { widerClass } from '../../../shared/types/value-class.ts';
import { BatchBuilder } from '../../../shared/vectors/batch-builder.ts';
import { convertVector } from '../../../shared/vectors/convert.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { SortKey, Vector } from '../../../shared/vectors/vector.ts';
import { Changes } from '../../sort/changes.ts';
import { readSpilled } from '../../spill/spilled-chunk.ts';
import { clamp, type Side, searchEdge } from '../frames.ts';
import { type Evaluator, flagsOf, forRows, type PagedPartition, type Pass } from './partition.ts';
import { RunningTotal } from './running-total.ts';

/** For each row of a block, the half-open run of places that it reads. */
export interface Frames {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
}

/** Finds the ends of frames, however far from their rows they lie. */
export class Framer {
  private groups: RunningTotal | undefined;

  constructor(
    private readonly partition: PagedPartition,
    private readonly orderBy: readonly SortKey[],
  ) {}

  *frames({ start, end }: Frame): Pass<Evaluator<Frames>> {
    const startsOf = yield* this.bounds(start, 0);
    const endsOf = yield* this.bounds(end, 1);
    return (block) => {
      const [starts, ends] = [startsOf(block), endsOf(block)];
      for (let row = 0; row < block.rows; row++) ends[row] = Math.max(ends[row], starts[row]);
      return { starts, ends };
    };
  }

  *bounds(bound: FrameBound, side: Side): Pass<Evaluator<Float64Array>> {
    const { rows } = this.partition;
    if (bound.by === 'unbounded') return (block) => forRows(block, () => side * rows);
    if (bound.by === 'value') return yield* this.boundsByValue(bound, side);
    const step = bound.offset + side;
    if (bound.by === 'rows') {
      return (block) => forRows(block, (row) => clamp(block.first + row + step, 0, rows));
    }
    const groups = yield* this.peerGroups();
    const numbersOf = yield* this.groupNumbers();
    return (block) => {
      const numbers = numbersOf(block);
      const before = forRows(block, (row) => Math.max(numbers[row] - 1 + step, 0));
      return groups.find(before, rows, block.memory);
    };
  }

  /** Of each row's group of peers, from 1. */
  *groupNumbers(): Pass<Evaluator<Float64Array>> {
    const groups = yield* this.peerGroups();
    return (block) => {
      const after = forRows(block, (row) => block.first + row + 1);
      return groups.before(after, block.memory);
    };
  }

  /** Counts the rows that start a group of peers. */
  private *peerGroups(): Pass<RunningTotal> {
    if (this.groups) return this.groups;
    const { partition, orderBy } = this;
    const columns = orderBy.map((key) => key.column);
    const keys = orderBy.map((key, column) => ({ ...key, column }));
    const changes = new Changes(keys, partition.space.memory);
    const firsts = yield* partition.eachPage((page, memory) => {
      const batch = readSpilled(partition.tape[page], memory, { columns });
      const order = rowRange(0, batch.rows, memory);
      const flags = memory.allocate(Int8Array, batch.rows).fill(0);
      for (const row of changes.among({ batch, order })) flags[row] = 1;
      return partition.writeFlags(flags);
    });
    this.groups = yield* RunningTotal.of(partition, (...page) => flagsOf(firsts, ...page));
    return this.groups;
  }

  /** The last key of each page tells which page an edge falls in. */
  private *boundsByValue(
    bound: FrameBound & { by: 'value' },
    side: Side,
  ): Pass<Evaluator<Float64Array>> {
    const { partition } = this;
    const { starts, tape } = partition;
    const column = partition.column(bound.key);
    const [keyShape, edgeShape] = [tape[0].columns[bound.key], tape[0].columns[bound.edge]];
    const common = widerClass(keyShape.class, edgeShape.class);
    const normal = (vector: Vector, rows: number, memory: Allocator) => {
      const columns = [convertVector(vector, rows, common, memory)];
      return keysOf({ rows, columns }, [{ ...this.orderBy[0], column: 0 }], memory);
    };
    const lasts = new BatchBuilder([keyShape], partition.memory);
    yield* partition.eachPage((page, memory) => {
      const last = column(page, memory, partition.rowsOf(page) - 1);
      lasts.append(selectRows({ rows: 1, columns: [last] }, Int32Array.of(0)));
    });
    const fences = normal(lasts.view().columns[0], tape.length, partition.memory);

    return (block) => {
      const key = block.columns[bound.key];
      const keys = normal(key, block.rows, block.memory);
      const edges = normal(block.columns[bound.edge], block.rows, block.memory);
      const sought = (row: number) => (key.validity?.[row] === 0 ? keys : edges);
      const pageOf = (row: number) => searchEdge(fences, 0, tape.length, sought(row), row, side);
      const pageStarts = forRows(block, (row) => starts[pageOf(row)]);
      const places = forRows(block, (row) => pageStarts[row]);
      partition.byPage(pageStarts, (page, rows, memory) => {
        const count = partition.rowsOf(page);
        const within = normal(column(page, memory), count, memory);
        for (const row of rows) places[row] += searchEdge(within, 0, count, sought(row), row, side);
      });
      return places;
    };
  }
}
