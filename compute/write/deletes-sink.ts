import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  DELETED_PATH_ID,
  DELETED_POSITION_ID,
  POSITION_DELETE_FIELDS,
} from '../../shared/formats/iceberg/model.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { ascending } from '../../shared/runtime/sort/normalize.ts';
import type { FileLayout } from '../../shared/task/file-format.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { DeletesOutput, FileGroup } from '../../shared/task/write-spec.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import {
  type Batch,
  LAYOUTS,
  type SelectedColumn,
  type Selection,
  type Vector,
} from '../../shared/vectors/vector.ts';
import type { SinkResult } from '../slice/protocol.ts';
import type { Steps } from '../slice/runner.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';
import { ExternalSorter } from '../sort/external-sorter.ts';
import { OpenFile } from './open-file.ts';
import { rowGroupBytes, sortSpace } from './write-memory.ts';

const LAYOUT: FileLayout = {
  format: {
    kind: 'parquet',
    codec: 'snappy',
    iceberg: true,
    sortedBy: [DELETED_PATH_ID, DELETED_POSITION_ID],
    indexes: [],
  },
  fields: POSITION_DELETE_FIELDS,
};

/** A row group ends at this many rows, or data files. */
const ROW_GROUP_ROWS = 1 << 20;
const ROW_GROUP_FILES = 1 << 12;
/** A path's code, and a position. */
const ROW_BYTES = 10;

/** A deletion is sorted as the rank of its file's path, and its position there. */
const SHAPES = [{ class: 'int32' }, { class: 'int32' }] as const;
const SORTING = { order: [ascending(0), ascending(1)] };

/** Writes one file of position deletes for each group. */
export class DeletesSink implements Sink {
  /** The indexes of the data files in the order of their paths, and each one's rank in that. */
  private readonly files: readonly number[];
  private readonly ranks: Int32Array;
  private readonly counters: Counters = {};
  private readonly sorter: ExternalSorter;
  private readonly deletedFrom: number[] = [];
  private group: FileGroup = null;
  private rows = 0;

  constructor(
    private readonly output: DeletesOutput,
    private readonly context: SinkContext,
  ) {
    const { paths } = output;
    this.files = [...paths.keys()].sort((a, b) => compareDatums(paths[a], paths[b]));
    this.ranks = new Int32Array(paths.length);
    for (const [rank, file] of this.files.entries()) this.ranks[file] = rank;
    this.sorter = new ExternalSorter(SHAPES, SORTING, sortSpace(context, this.counters));
  }

  startGroup(group: FileGroup): void {
    this.group = group;
  }

  append({ rows, columns: [files, positions] }: Selection): void {
    const all = rowRange(0, rows);
    const columns = [
      all.map((row) => this.ranks[integerAt(files, row)]),
      all.map((row) => integerAt(positions, row)),
    ].map((values): Vector => ({ class: 'int32', validity: null, values }));
    this.sorter.append(selectRows({ rows, columns }, all));
  }

  drain(): Steps {
    return this.sorter.makeRoom();
  }

  *endGroup(): Steps {
    const place = { group: this.group, folders: '', part: 0 };
    let file: OpenFile | undefined;
    for (const batch of this.rowGroups()) {
      yield;
      if (!batch) continue;
      file ??= new OpenFile(LAYOUT, place, this.context, this.counters);
      this.rows += batch.rows;
      yield* file.write(batch);
    }
    yield* file?.close() ?? [];
  }

  result(): SinkResult {
    const { rows, deletedFrom } = this;
    const counters = { ...this.counters, NumSentRows: rows };
    return { counters, written: { rows, files: [], deletedFrom } };
  }

  /** The group's deletions in order, each once, and pauses. */
  private *rowGroups(): Generator<Batch | undefined> {
    const { paths, refuseRepeats } = this.output;
    const mostRows = Math.min(ROW_GROUP_ROWS, Math.floor(rowGroupBytes(this.context) / ROW_BYTES));
    const staged = new RowGroup(mostRows, this.context.scratch);
    let [lastFile, lastPosition] = [-1, -1];
    for (const lot of this.sorter.sorted()) {
      yield;
      if (!lot) continue;
      const [ranks, positions] = lot.batch.columns.map((vector) => ({
        vector,
        indexes: lot.order,
      }));
      for (let row = 0; row < lot.order.length; row++) {
        const file = this.files[integerAt(ranks, row)];
        const position = integerAt(positions, row);
        if (file !== lastFile) this.deletedFrom.push(file);
        else if (position === lastPosition) {
          if (refuseRepeats === undefined) continue;
          throw new ShoalError('cardinalityViolation', refuseRepeats);
        }
        lastFile = file;
        lastPosition = position;
        if (!staged.add(paths[file], position)) yield staged.take();
      }
    }
    if (staged.rows > 0) yield staged.take();
    staged.free();
  }
}

/** No file has 2^31 rows, so the lowest limb of a wide position is all of it. */
function integerAt({ vector, indexes }: SelectedColumn, row: number): number {
  assert(vector.class !== 'text', 'a row is named by integers');
  return vector.values[indexes[row] * LAYOUTS[vector.class].stride];
}

class RowGroup {
  rows = 0;
  private paths: string[] = [];
  private readonly codes: Uint16Array;
  private readonly positions: Float64Array;

  constructor(
    mostRows: number,
    private readonly memory: Allocator,
  ) {
    this.codes = memory.allocate(Uint16Array, mostRows);
    this.positions = memory.allocate(Float64Array, mostRows);
  }

  /** Tells whether there is room for another. */
  add(path: string, position: number): boolean {
    if (path !== this.paths.at(-1)) this.paths.push(path);
    this.codes[this.rows] = this.paths.length - 1;
    this.positions[this.rows++] = position;
    return this.rows < this.codes.length && this.paths.length < ROW_GROUP_FILES;
  }

  /** Good until the next `add`. */
  take(): Batch {
    const { rows } = this;
    const paths = vectorOf(this.paths, 'text');
    assert(paths.class === 'text', 'paths are text');
    [this.rows, this.paths] = [0, []];
    const codes = this.codes.subarray(0, rows);
    const values = this.positions.subarray(0, rows);
    return {
      rows,
      columns: [
        { ...paths, codes },
        { class: 'int53', validity: null, values },
      ],
    };
  }

  free(): void {
    this.memory.free(this.codes);
    this.memory.free(this.positions);
  }
}
