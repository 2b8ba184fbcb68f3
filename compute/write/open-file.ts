import { randomUUID } from 'node:crypto';
import type { FileEncoder } from '../../shared/formats/file-encoder.ts';
import { openEncoder } from '../../shared/formats/open-encoder.ts';
import type { FileLayout } from '../../shared/task/file-format.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer, timed } from '../../shared/task/timers.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Steps } from '../slice/runner.ts';
import type { SinkContext } from '../slice/sink.ts';
import type { FilePart, FilePlace } from './file-part.ts';

/** What a file counts for until it is durable, so that a node closes few of them at a time. */
const CLOSING_WEIGHT = 128 << 10;

/** A file that a slice is encoding. Its bytes leave for the node's main thread as they are made. */
export class OpenFile {
  size = 0;
  private rows = 0;
  private readonly id = randomUUID();
  private readonly encoder: FileEncoder;

  constructor(
    layout: FileLayout,
    private readonly place: FilePlace,
    private readonly context: SinkContext,
    private readonly counters: Counters,
  ) {
    this.encoder = openEncoder(layout);
  }

  *write(batch: Batch): Steps {
    const steps = timed(this.encoder.encode(batch), this.counters, 'TupleConvertTime');
    let step = steps.next();
    for (; !step.done; step = steps.next()) yield;
    this.rows += batch.rows;
    yield* this.send(step.value);
  }

  *close(): Steps {
    const started = startTimer();
    const { pieces, metrics } = this.encoder.finish();
    addTime(this.counters, 'TupleConvertTime', started);
    yield* this.send(pieces, { rows: this.rows, metrics });
  }

  private *send(pieces: readonly Uint8Array[], end?: FilePart['end']): Steps {
    const { control, report } = this.context;
    while (control.isOutputFull()) yield 'wait';
    // A view is posted with all the array behind it, so the pieces move to one of just their size.
    const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    pieces.reduce((offset, piece) => {
      bytes.set(piece, offset);
      return offset + piece.length;
    }, 0);
    const weight = end ? CLOSING_WEIGHT : bytes.length;
    this.size += bytes.length;
    control.addOutput(weight);
    report({ kind: 'file', id: this.id, place: this.place, bytes, weight, end });
  }
}
