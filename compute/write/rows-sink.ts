import { hiveSegment } from '../../shared/formats/hive.ts';
import type { Ordered } from '../../shared/runtime/sort/sorter.ts';
import { Sketcher } from '../../shared/statistics/table-sketch.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { WriteSinkSpec } from '../../shared/task/stream-task.ts';
import type { FileGroup, RowsOutput } from '../../shared/task/write-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import { selectRows } from '../../shared/vectors/select.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { Batch, Selection } from '../../shared/vectors/vector.ts';
import type { SinkResult } from '../slice/protocol.ts';
import type { Steps } from '../slice/runner.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';
import { Changes } from '../sort/changes.ts';
import { ExternalSorter } from '../sort/external-sorter.ts';
import type { FilePlace } from './file-part.ts';
import { OpenFile } from './open-file.ts';
import { rowGroupBytes, sortSpace } from './write-memory.ts';

const ROW_GROUP_ROWS = 122_880;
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
  private readonly counters: Counters = {};
  private readonly sorter: ExternalSorter | undefined;
  /** The next batch of the open file. */
  private readonly staged: BatchBuilder;
  private readonly sketcher: Sketcher | undefined;
  private place: FilePlace = { group: undefined, folders: '', part: 0 };
  private file: OpenFile | undefined;
  private rows = 0;
  private groupRows = 0;

  constructor(
    spec: WriteSinkSpec,
    private readonly output: RowsOutput,
    private readonly context: SinkContext,
  ) {
    const { layout, order, maxFileBytes, gathersStatistics } = output;
    this.batchRows = layout.format.kind === 'parquet' ? ROW_GROUP_ROWS : TEXT_BATCH_ROWS;
    this.batchBytes = Math.min(rowGroupBytes(context), maxFileBytes);
    const space = sortSpace(context, this.counters);
    this.sorter = order.length > 0 ? new ExternalSorter(spec.shapes, { order }, space) : undefined;
    this.staged = new BatchBuilder(spec.shapes.slice(0, layout.fields.length), context.scratch);
    this.sketcher = gathersStatistics ? new Sketcher(layout.fields) : undefined;
  }

  startGroup(group: FileGroup): void {
    this.place = { group, folders: '', part: 0 };
    this.groupRows = 0;
  }

  append(selection: Selection): void {
    this.rows += selection.rows;
    this.groupRows += selection.rows;
    (this.sorter ?? this.staged).append(selection);
  }

  *drain(): Steps {
    if (this.sorter) return yield* this.sorter.makeRoom();
    const { rows, bytes } = this.staged;
    if (rows >= this.batchRows || bytes >= this.batchBytes) yield* this.flush();
  }

  *endGroup(): Steps {
    if (this.sorter) yield* this.writeSorted(this.sorter);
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
    return { counters: { ...this.counters, NumSentRows: this.rows }, written };
  }

  /** Each run of the partition columns' values gets files of its own. */
  private *writeSorted(sorter: ExternalSorter): Steps {
    const { order: keys, partitionBy } = this.output;
    const changes = new Changes(keys.slice(0, partitionBy.length), this.context.scratch);
    const comesInLots = sorter.hasSpilled;
    for (const lot of sorter.sorted()) {
      yield;
      if (!lot) continue;
      const { batch, order } = lot;
      const rowBytes = batchBytes(batch) / batch.rows;
      const starts = partitionBy.length > 0 ? changes.among(lot) : [];
      for (const [at, start] of [0, ...starts].entries()) {
        if (at > 0) {
          yield* this.finish();
          this.place = this.placeOf(batch, order[start]);
        }
        const run = order.subarray(start, starts.at(at));
        const rows = this.evenRows(comesInLots ? this.groupRows : run.length, rowBytes);
        yield* this.stage({ batch, order: run }, rows);
      }
    }
  }

  /** Even batches leave no tiny row group at the end. */
  private evenRows(total: number, rowBytes: number): number {
    const mostRows = Math.min(this.batchRows, Math.ceil(this.batchBytes / rowBytes));
    return Math.ceil(total / Math.ceil(total / mostRows));
  }

  private *stage({ batch, order }: Ordered, batchRows: number): Steps {
    const { staged } = this;
    for (let start = 0, end = 0; start < order.length; start = end) {
      end = start + Math.max(batchRows - staged.rows, 1);
      for (const piece of cutAtRuns(order.subarray(start, end))) {
        staged.append(selectRows(batch, piece));
      }
      if (staged.rows >= batchRows || staged.bytes >= this.batchBytes) yield* this.flush();
    }
  }

  private placeOf({ columns }: Batch, row: number): FilePlace {
    const { partitionBy, order, to } = this.output;
    const partition = partitionBy.map(({ type }, at) =>
      readDatum(columns[order[at].column], row, type),
    );
    const named = 'folder' in to ? [] : partitionBy;
    const folders = named.map(({ name, type }, at) => `${hiveSegment(name, partition[at], type)}/`);
    return { group: this.place.group, partition, folders: folders.join(''), part: 0 };
  }

  private *flush(): Steps {
    if (this.staged.rows === 0) return;
    const batch = this.staged.view();
    this.sketcher?.add(batch);
    this.file ??= new OpenFile(this.output.layout, this.place, this.context, this.counters);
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
