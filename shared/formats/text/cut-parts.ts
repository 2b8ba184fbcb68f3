import { FaultError, tooLong, within } from './fault.ts';
import { Passage } from './passage.ts';
import type { PieceReader } from './piece-reader.ts';
import { type Sizes, type Syntax, windowBytes } from './syntax.ts';

/** The records from one boundary to the next. The first part holds the preamble too. */
export interface Part {
  /** Where in the file's text it starts. */
  readonly offset: number;
  readonly passage: Passage;
}

/** Cuts a text at the boundaries of its marks, by reading it in order. It makes at most `count` parts. */
export async function* cutParts(
  input: PieceReader,
  syntax: Syntax,
  sizes: Sizes,
  count = Number.POSITIVE_INFINITY,
): AsyncGenerator<Part, undefined> {
  for (let index = 0, offset = 0; ; index++) {
    const mark = index + 1 < count ? (index + 1) * sizes.splitBytes - offset : Infinity;
    const passage = await cutAt(mark, offset, input, syntax, sizes);
    input.drop(passage.length);
    yield { offset, passage };
    if (passage.isLast) return;
    offset += passage.length;
  }
}

async function cutAt(
  mark: number,
  offset: number,
  input: PieceReader,
  syntax: Syntax,
  sizes: Sizes,
): Promise<Passage> {
  const window = windowBytes(sizes);
  // A passage that stops in mid-record looks broken, so only a fault in a long one is believed.
  for (const margin of [window, 2 * window + sizes.maxRecordBytes]) {
    const wanted = Math.max(mark, 0) + margin;
    await input.fill(wanted + 1);
    const passage = Passage.of(input.peek(wanted), input.length <= wanted);
    if (passage.isLast && passage.length <= mark) return passage;
    try {
      const end = within(offset, () =>
        syntax.skip(passage, offset === 0 ? syntax.skipPreamble(passage) : 0, mark),
      );
      if (end < passage.length) return new Passage(passage.bytes, end, false);
      if (passage.isLast) return passage;
    } catch (error) {
      if (margin > window || !(error instanceof FaultError)) throw error;
    }
  }
  throw tooLong(offset + mark, sizes.maxRecordBytes, 'max_line_size or maximum_object_size');
}
