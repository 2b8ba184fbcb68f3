import { CR, LF } from './ascii.ts';
import { PieceReader } from './piece-reader.ts';

export interface Line {
  /** From 1. */
  readonly number: number;
  /** From the offset to the end of the line, or as much of that as is kept. */
  readonly text: string;
}

const MAX_TEXT_BYTES = 1024;

/** Lines end with LF, CRLF or CR. */
function countBreaks(piece: Uint8Array, before: number): number {
  let count = 0;
  for (let at = 0, previous = before; at < piece.length; previous = piece[at++]) {
    if (piece[at] === CR || (piece[at] === LF && previous !== CR)) count++;
  }
  return count;
}

/** The lines at some offsets of a text, which ascend. */
export async function findLines(
  text: AsyncIterable<Uint8Array>,
  offsets: readonly number[],
): Promise<Line[]> {
  const input = new PieceReader(text);
  const lines: Line[] = [];
  let [number, at, previous] = [1, 0, 0];
  try {
    for (const offset of offsets) {
      while (at < offset) {
        await input.fill(1);
        if (input.length === 0) break;
        for (const piece of input.peek(offset - at)) {
          number += countBreaks(piece, previous);
          previous = piece.at(-1) ?? previous;
          at += piece.length;
          input.drop(piece.length);
        }
      }
      await input.fill(MAX_TEXT_BYTES);
      const [line] = Buffer.concat(input.peek(MAX_TEXT_BYTES))
        .toString()
        .split(/[\r\n]/, 1);
      lines.push({ number, text: line });
    }
  } finally {
    await input.close();
  }
  return lines;
}
