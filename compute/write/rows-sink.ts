import { hiveSegment } from '../../shared/formats/hive.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import { freeKeys, normalizeKeys } from '../../shared/runtime/sort/normalize.ts';
import { sortedOrder } from '../../shared/runtime/sort/sorter.ts';
import { Sketcher } from '../../shared/statistics/table-sketch.ts';
import type { WriteSinkSpec } from '../../shared/task/stream-task.ts';
import type { FileGroup, RowsOutput } from '../../shared/task/write-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import { selectRows } from '../../shared/vectors/select.ts';
import type { Batch, Selection } from '../../shared/vectors/vector.ts';
import type { SinkResult } from '../slice/protocol.ts';
import type { Steps } from '../slice/runner.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';
import type { FilePlace } from './file-part.ts';
import { OpenFile } from './open-file.ts';

const ROW_GROUP_ROWS = 122_880;
const ROW_GROUP_BYTES = 64 << 20;
/** Text files have no row groups, and small batches keep them near their size limit. */
const TEXT_BATCH_ROWS = 8192;
const MIN_RUN_ROWS = 256;

/** Rows often arrive nearly in order. A long run of neighbours is set apart, to be copied whole. */
function* cutAtRuns(order: Int32Array): Iterable<Int32Array> {
  let rest = 0;
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && order[end] === order[end - 1] + 1) end++;
    if (end - start < MIN_RUN_ROWS) continue;
    if (rest < start) yield order.subarray(rest, start);
    yield order.subarray(start, end);
    rest = end;
  }
  if (rest < order.length) yield order.subarray(rest);
}

/**
 * Writes rows to files. If the sink has groups, each morsel is one whole group: it is sorted, and
 * its files end with it. Otherwise a slice writes all the rows that it sees to files of its own.
 */
export class RowsSink implements Sink {
  private readonly batchRows: number;
  private readonly batchBytes: number;
  /** The morsel's rows, while they wait to be sorted. */
  private readonly unsorted: BatchBuilder | undefined;
  /** The next batch of the open file. */
  private readonly staged: BatchBuilder;
  private readonly sketcher: Sketcher | undefined;
  private place: FilePlace = { group: undefined, folders: '', part: 0 };
  private file: OpenFile | undefined;
  private rows = 0;

  constructor(
    spec: WriteSinkSpec,
    private readonly output: RowsOutput,
    private readonly context: SinkContext,
  ) {
    const { layout, order, maxFileBytes, gathersStatistics } = output;
    this.batchRows = layout.format.kind === 'parquet' ? ROW_GROUP_ROWS : TEXT_BATCH_ROWS;
    this.batchBytes = Math.min(ROW_GROUP_BYTES, maxFileBytes);
    this.unsorted = order.length > 0 ? new BatchBuilder(spec.shapes, context.scratch) : undefined;
    this.staged = new BatchBuilder(spec.shapes.slice(0, layout.fields.length), context.scratch);
    this.sketcher = gathersStatistics ? new Sketcher(layout.fields) : undefined;
  }

  startGroup(group: FileGroup): void {
    this.place = { group, folders: '', part: 0 };
  }

  append(selection: Selection): void {
    this.rows += selection.rows;
    (this.unsorted ?? this.staged).append(selection);
  }

  *drain(): Steps {
    const { rows, bytes } = this.staged;
    if (rows >= this.batchRows || bytes >= this.batchBytes) yield* this.flush();
  }

  *endGroup(): Steps {
    if (this.unsorted?.rows) {
      yield* this.writeSorted(this.unsorted.view(), this.unsorted.bytes / this.unsorted.rows);
      this.unsorted.reset();
    }
    yield* this.finish();
  }

  *finish(): Steps {
    yield* this.flush();
    yield* this.closeFile();
  }

  result(): SinkResult {
    const written = {
      rows: this.rows,
      files: [],
      sketch: this.sketcher?.finish(),
      deletedFrom: [],
    };
    return { counters: { NumSentRows: this.rows }, written };
  }

  private *writeSorted(batch: Batch, rowBytes: number): Steps {
    const { scratch } = this.context;
    const order = sortedOrder(batch, this.output.order, scratch);
    const mostRows = Math.min(this.batchRows, Math.ceil(this.batchBytes / rowBytes));
    for (const run of this.partitionsOf(batch, order)) {
      this.place = { ...this.place, folders: this.foldersOf(batch, run[0]), part: 0 };
      // Even batches leave no tiny row group at the end.
      const rows = Math.ceil(run.length / Math.ceil(run.length / mostRows));
      for (let start = 0; start < run.length; start += rows) {
        for (const piece of cutAtRuns(run.subarray(start, start + rows))) {
          this.staged.append(selectRows(batch, piece));
        }
        yield* this.flush();
      }
      yield* this.closeFile();
    }
    scratch.free(order);
  }

  /** Cuts the order wherever the values of the partition columns change. */
  private partitionsOf(batch: Batch, order: Int32Array): Int32Array[] {
    const { scratch } = this.context;
    const leading = this.output.order.slice(0, this.output.partitionBy.length);
    if (leading.length === 0) return [order];
    const keys = normalizeKeys(selectRows(batch, order), leading, scratch);
    const runs: Int32Array[] = [];
    for (let start = 0, end = 1; start < order.length; start = end++) {
      while (end < order.length && compareRows(keys, start, keys, end) === 0) end++;
      runs.push(order.subarray(start, end));
    }
    freeKeys(keys, scratch);
    return runs;
  }

  private foldersOf({ columns }: Batch, row: number): string {
    const { partitionBy, order } = this.output;
    const folders = partitionBy.map(({ name, type }, at) =>
      hiveSegment(name, readDatum(columns[order[at].column], row, type), type),
    );
    return folders.map((folder) => `${folder}/`).join('');
  }

  private *flush(): Steps {
    if (this.staged.rows === 0) return;
    const batch = this.staged.view();
    this.sketcher?.add(batch);
    this.file ??= new OpenFile(this.output.layout, this.place, this.context);
    const before = this.file.size;
    yield* this.file.write(batch);
    this.staged.reset();
    if (2 * this.file.size - before > this.output.maxFileBytes) yield* this.closeFile();
  }

  private *closeFile(): Steps {
    if (!this.file) return;
    yield* this.file.close();
    this.file = undefined;
    this.place = { ...this.place, part: this.place.part + 1 };
  }
}
