import { Miss } from '../../errors/miss.ts';
import type { Allocator } from '../../memory/allocator.ts';
import type { BadRecord } from '../../task/bad-row.ts';
import { copyRows } from '../../vectors/select.ts';
import type { Batch } from '../../vectors/vector.ts';
import { FaultError } from './fault.ts';
import type { Passage } from './passage.ts';
import { type Layout, syntaxOf } from './scan-spec.ts';
import { Screen } from './screen.ts';
import { screenBytes, screenVector } from './screen-columns.ts';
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

interface PartRequest extends PartBounds {
  readonly path: string;
  readonly layout: Layout;
  readonly columns: readonly WantedColumn[];
}

export interface DecodedPart extends Batch {
  /** Of a load: the first of the records that it left out. */
  readonly badRecords?: readonly BadRecord[];
}

/** Gives false if the part's bounds are in doubt. */
function noteRecords(
  syntax: Syntax,
  passage: Passage,
  request: PartRequest,
  spans: Spans,
): boolean {
  const { startsAt, endMark, layout } = request;
  const first = startsAt === 'file' ? syntax.skipPreamble(passage) : 0;
  const start = startsAt === 'mark' ? syntax.findBoundary(passage) : first;
  if (start === undefined) return false;
  // Before it is read, since reading may change it.
  if (!spans.screen) passage.checkUtf8(start);
  else if (!passage.isUtf8(start)) {
    const replacement = layout.screening?.replacement;
    if (replacement === undefined) spans.screen.mayHaveBadBytes = true;
    else passage.repairUtf8(start, replacement);
  }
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
): DecodedPart {
  const { path, layout, columns, startsAt, endMark } = request;
  const miss = () => new Miss({ kind: 'statistics', path });
  const syntax = syntaxOf(
    layout,
    columns.map(({ field }) => field),
  );
  const spans = new Spans(columns.length, scratch);
  const screen = layout.screening && new Screen(layout.screening.maxErrors);
  spans.screen = screen;
  try {
    if (!noteRecords(syntax, passage, request, spans)) throw miss();
  } catch (error) {
    const isBlind = startsAt === 'mark' || endMark !== undefined;
    throw isBlind && error instanceof FaultError ? miss() : error;
  }
  const vectors = columns.map((column, slot) => {
    try {
      const { rules } = column.reading;
      screen?.beginPass(column.field);
      if (screen?.mayHaveBadBytes) screenBytes(passage, spans, slot, screen);
      const vector = syntax.vectorOf(passage, spans, slot, column, memoryFor(slot));
      if (!screen || !rules) return vector;
      screen.beginPass(column.field);
      return screenVector(vector, spans.rows, rules, screen, memoryFor(slot));
    } catch (error) {
      if (error instanceof FaultError)
        throw new FaultError({ column: column.name, ...error.fault });
      throw error instanceof OutOfGuess ? miss() : error;
    }
  });
  spans.free();
  const batch = { rows: spans.rows, columns: vectors };
  const goodRows = screen?.goodRows(spans.rows);
  if (!goodRows) return batch;
  return { ...copyRows(batch, goodRows, scratch), badRecords: screen?.badRecords() };
}
