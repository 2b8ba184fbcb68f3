import { Sketcher } from '../../shared/statistics/table-sketch.ts';
import type { WriteSinkSpec } from '../../shared/task/stream-task.ts';
import type { SketchOutput } from '../../shared/task/write-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import type { Sink, SinkContext } from '../slice/sink.ts';

const FLUSH_ROWS = 65_536;
const FLUSH_BYTES = 8 << 20;

export function sketchSink(spec: WriteSinkSpec, output: SketchOutput, context: SinkContext): Sink {
  const staged = new BatchBuilder(spec.shapes, context.scratch);
  const sketcher = new Sketcher(output.fields);
  let rows = 0;
  const flush = () => {
    rows += staged.rows;
    if (staged.rows > 0) sketcher.add(staged.view());
    staged.reset();
  };
  return {
    append(selection) {
      staged.append(selection);
      if (staged.rows >= FLUSH_ROWS || staged.bytes >= FLUSH_BYTES) flush();
    },
    *finish() {
      flush();
      yield;
    },
    result: () => ({
      counters: { NumSentRows: rows },
      written: { rows, files: [], sketch: sketcher.finish(), deletedFrom: [] },
    }),
  };
}
