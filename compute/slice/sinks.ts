import { HEAP } from '../../shared/memory/allocator.ts';
import type { ReturnSinkSpec, SinkSpec, WriteSinkSpec } from '../../shared/task/stream-task.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { sortSink } from '../sort/sort-sink.ts';
import { DeletesSink } from '../write/deletes-sink.ts';
import { RowsSink } from '../write/rows-sink.ts';
import { sketchSink } from '../write/sketch-sink.ts';
import { SaveSink } from './save-sink.ts';
import type { Sink, SinkContext } from './sink.ts';

/** A slice collects this many rows, or the bytes below, before it passes them on as one batch. */
const FLUSH_ROWS = 65_536;
const RETURN_BYTES = 768 << 10;
/** What a returned batch weighs beyond its values, so that a queue of tiny ones is bounded too. */
const BATCH_OVERHEAD_BYTES = 4096;

export function openSink(spec: SinkSpec, context: SinkContext): Sink {
  switch (spec.kind) {
    case 'save':
      return new SaveSink(spec, context);
    case 'return':
      return spec.order.length > 0 ? sortSink(spec, context) : returnSink(spec, context);
    case 'write':
      return writeSink(spec, context);
    case 'none':
      return { append() {}, result: () => ({ counters: {} }) };
  }
}

function writeSink(spec: WriteSinkSpec, context: SinkContext): Sink {
  const { output } = spec;
  switch (output.kind) {
    case 'rows':
      return new RowsSink(spec, output, context);
    case 'deletes':
      return new DeletesSink(output, context);
    case 'sketch':
      return sketchSink(spec, output, context);
  }
}

/** Batches are posted as copies, so the main thread can hold them as long as the leader needs. */
function returnSink({ shapes, limit = Infinity }: ReturnSinkSpec, context: SinkContext): Sink {
  const staged = new BatchBuilder(shapes, HEAP);
  const counters = { NumSentRows: 0 };
  let name = '';
  const flush = () => {
    if (staged.rows === 0) return;
    counters.NumSentRows += staged.rows;
    const bytes = staged.bytes + BATCH_OVERHEAD_BYTES;
    const batch = staged.view();
    context.control.addOutput(bytes);
    context.report({ kind: 'rows', batch, bytes, name });
    // A view is posted with all the array behind it, so large arrays are not kept for small batches.
    if (staged.rows >= FLUSH_ROWS || staged.bytes >= RETURN_BYTES) staged.reset();
    else staged.free();
    if (counters.NumSentRows >= limit) context.control.stop();
  };
  return {
    startMorsel(next) {
      name = next;
    },
    append(selection) {
      staged.append(selection);
      const enoughRows = Math.min(FLUSH_ROWS, limit - counters.NumSentRows);
      if (staged.rows >= enoughRows || staged.bytes >= RETURN_BYTES) flush();
    },
    endMorsel: flush,
    result: () => ({ counters }),
  };
}
