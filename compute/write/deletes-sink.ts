import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { DELETED_PATH_ID, DELETED_POSITION_ID } from '../../shared/formats/iceberg/model.ts';
import type { FileLayout } from '../../shared/task/file-format.ts';
import type { DeletesOutput, FileGroup } from '../../shared/task/write-spec.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { BIGINT, VARCHAR } from '../../shared/types/sql-type.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import {
  type Batch,
  LAYOUTS,
  type SelectedColumn,
  type Selection,
} from '../../shared/vectors/vector.ts';
import type { SinkResult } from '../slice/protocol.ts';
import type { Steps } from '../slice/runner.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';
import { OpenFile } from './open-file.ts';

const LAYOUT: FileLayout = {
  format: {
    kind: 'parquet',
    codec: 'snappy',
    iceberg: true,
    sortedBy: [DELETED_PATH_ID, DELETED_POSITION_ID],
    indexes: [],
  },
  fields: [
    { id: DELETED_PATH_ID, name: 'file_path', type: VARCHAR, required: true, children: [] },
    { id: DELETED_POSITION_ID, name: 'pos', type: BIGINT, required: true, children: [] },
  ],
};

/** A row group ends with the data file that takes it past this many rows, or files. */
const ROW_GROUP_ROWS = 1 << 20;
const ROW_GROUP_FILES = 1 << 12;

interface Deletions {
  readonly path: string;
  readonly positions: Float64Array;
}

/** Writes one file of position deletes for each group. */
export class DeletesSink implements Sink {
  /** By the index of their data file. */
  private readonly positions = new Map<number, number[]>();
  private readonly deletedFrom: number[] = [];
  private group: FileGroup = null;
  private rows = 0;

  constructor(
    private readonly output: DeletesOutput,
    private readonly context: SinkContext,
  ) {}

  startGroup(group: FileGroup): void {
    this.group = group;
  }

  append({ rows, columns: [files, positions] }: Selection): void {
    for (let row = 0; row < rows; row++) {
      const file = integerAt(files, row);
      const known = this.positions.get(file);
      if (known) known.push(integerAt(positions, row));
      else this.positions.set(file, [integerAt(positions, row)]);
    }
  }

  *endGroup(): Steps {
    if (this.positions.size === 0) return;
    const all = [...this.positions].map(([file, positions]) => {
      this.deletedFrom.push(file);
      return { path: this.output.paths[file], positions: this.inOrder(positions) };
    });
    this.positions.clear();
    all.sort((a, b) => compareDatums(a.path, b.path));
    const file = new OpenFile(LAYOUT, { group: this.group, folders: '', part: 0 }, this.context);
    for (let start = 0, end = 0; start < all.length; start = end) {
      let rows = 0;
      while (end < all.length && rows < ROW_GROUP_ROWS && end - start < ROW_GROUP_FILES) {
        rows += all[end++].positions.length;
      }
      this.rows += rows;
      yield* file.write(batchOf(all.slice(start, end), rows));
    }
    yield* file.close();
  }

  result(): SinkResult {
    const { rows, deletedFrom } = this;
    return { counters: { NumSentRows: rows }, written: { rows, files: [], deletedFrom } };
  }

  private inOrder(positions: readonly number[]): Float64Array {
    const sorted = Float64Array.from(positions).sort();
    const distinct = sorted.filter((position, at) => at === 0 || position !== sorted[at - 1]);
    const { refuseRepeats } = this.output;
    if (refuseRepeats !== undefined && distinct.length < sorted.length) {
      throw new ShoalError('cardinalityViolation', refuseRepeats);
    }
    return distinct;
  }
}

/** No file has 2^31 rows, so the lowest limb of a wide position is all of it. */
function integerAt({ vector, indexes }: SelectedColumn, row: number): number {
  assert(vector.class !== 'text', 'a row is named by integers');
  return vector.values[indexes[row] * LAYOUTS[vector.class].stride];
}

function batchOf(all: readonly Deletions[], rows: number): Batch {
  const paths = vectorOf(
    all.map(({ path }) => path),
    'text',
  );
  assert(paths.class === 'text', 'paths are text');
  const codes = new Uint16Array(rows);
  const values = new Float64Array(rows);
  let start = 0;
  for (const [code, { positions }] of all.entries()) {
    codes.fill(code, start, start + positions.length);
    values.set(positions, start);
    start += positions.length;
  }
  return {
    rows,
    columns: [
      { ...paths, codes },
      { class: 'int53', validity: null, values },
    ],
  };
}
