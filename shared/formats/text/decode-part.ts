import { Miss } from '../../errors/miss.ts';
import type { Allocator } from '../../memory/allocator.ts';
import type { Batch } from '../../vectors/vector.ts';
import { FaultError } from './fault.ts';
import type { Passage } from './passage.ts';
import { type Layout, syntaxOf } from './scan-spec.ts';
import { Spans } from './spans.ts';
import type { Syntax, WantedColumn } from './syntax.ts';
import { OutOfGuess } from './to-vector.ts';

/** How a part lies in its passage. */
export interface PartBounds {
  /** At the start of the file, at a boundary, or at a mark whose boundary has yet to be found. */
  readonly startsAt: 'file' | 'boundary' | 'mark';
  /** Undefined if the part ends with the passage. */
  readonly endMark: number | undefined;
}

export interface PartRequest extends PartBounds {
  readonly path: string;
  readonly layout: Layout;
  readonly columns: readonly WantedColumn[];
}

/** Gives false if the part's bounds are in doubt. */
function noteRecords(syntax: Syntax, passage: Passage, bounds: PartBounds, spans: Spans): boolean {
  const { startsAt, endMark } = bounds;
  const first = startsAt === 'file' ? syntax.skipPreamble(passage) : 0;
  const start = startsAt === 'mark' ? syntax.findBoundary(passage) : first;
  if (start === undefined) return false;
  // Before it is read, since reading may change it.
  passage.checkUtf8(start);
  const end = syntax.read(passage, start, endMark ?? passage.length, spans);
  return endMark === undefined || (end < passage.length && syntax.confirms(passage, endMark, end));
}

/**
 * A part's rows. No row leaves unless both bounds are proved. What looks like a fault in a part that
 * was cut blindly is a `Miss` too: reading the file in order will tell which it is.
 */
export function decodePart(
  passage: Passage,
  request: PartRequest,
  scratch: Allocator,
  memoryFor: (slot: number) => Allocator,
): Batch {
  const { path, layout, columns, startsAt, endMark } = request;
  const miss = () => new Miss({ kind: 'statistics', path });
  const syntax = syntaxOf(
    layout,
    columns.map(({ field }) => field),
  );
  const spans = new Spans(columns.length, scratch);
  try {
    if (!noteRecords(syntax, passage, request, spans)) throw miss();
  } catch (error) {
    const isBlind = startsAt === 'mark' || endMark !== undefined;
    throw isBlind && error instanceof FaultError ? miss() : error;
  }
  const vectors = columns.map((column, slot) => {
    try {
      return syntax.vectorOf(passage, spans, slot, column, memoryFor(slot));
    } catch (error) {
      if (error instanceof FaultError)
        throw new FaultError({ column: column.name, ...error.fault });
      throw error instanceof OutOfGuess ? miss() : error;
    }
  });
  spans.free();
  return { rows: spans.rows, columns: vectors };
}
