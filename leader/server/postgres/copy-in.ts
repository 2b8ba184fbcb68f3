import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { frontendLimit, type MessageReader } from './message-reader.ts';
import type { MessageWriter } from './message-writer.ts';

/** CopyInResponse or CopyOutResponse, for text. */
export function beginCopy(out: MessageWriter, type: 'G' | 'H', columnCount: number): void {
  out.message(type, () =>
    out
      .char('\0')
      .int16(columnCount)
      .bytes(new Uint8Array(2 * columnCount)),
  );
}

/** If the reader leaves early, the connection passes over the rest of the data. */
export async function* receiveCopy(
  reader: MessageReader,
  out: MessageWriter,
  columnCount: number,
): AsyncIterable<Uint8Array> {
  beginCopy(out, 'G', columnCount);
  await out.flush();
  for (;;) {
    const { type, fields } = await reader.next(frontendLimit);
    if (type === 'c') return;
    if (type === 'd') yield fields.rest();
    else if (type === 'f') {
      throw new ShoalError('queryCanceled', `COPY from stdin failed: ${fields.string()}`);
    } else if (type !== 'H' && type !== 'S') {
      // A driver sends those two before it knows that its statement is a COPY.
      throw new ShoalError('protocolViolation', `unexpected message "${type}" during COPY`);
    }
  }
}
