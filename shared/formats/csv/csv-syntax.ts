import type { Allocator } from '../../memory/allocator.ts';
import { HEAP } from '../../memory/allocator.ts';
import type { Vector } from '../../vectors/vector.ts';
import { FaultError, malformed, tooLong } from '../text/fault.ts';
import type { Passage } from '../text/passage.ts';
import type { Reading } from '../text/reading.ts';
import { Spans } from '../text/spans.ts';
import { type Sizes, type Syntax, type WantedColumn, windowBytes } from '../text/syntax.ts';
import { toVector } from '../text/to-vector.ts';
import { afterLine, type Dialect, RecordScanner, type RowRules } from './record-scanner.ts';

export interface CsvLayout extends Dialect, RowRules, Sizes {
  readonly kind: 'csv';
  /** The lines above the header, or above the first record. */
  readonly skipLines: number;
  /** The names in the header, trimmed. A file that was not sampled must have them too. */
  readonly header: readonly string[] | undefined;
}

/** A reading of the quotes is tried on this many records. */
const TRIAL_RECORDS = 32;

function remedy({ inferred, type }: Reading): string {
  const other =
    type.kind === 'date' || type.kind.startsWith('timestamp')
      ? 'dateformat or timestampformat gives its spelling'
      : 'decimal_separator and thousands give the marks in numbers';
  const sample = inferred ? ', or infer it from all rows with sample_size = -1' : '';
  return `Give the column another type with types = {'name': 'VARCHAR'}${sample}. nullstr names the words that mean NULL, and ${other}.`;
}

export class CsvSyntax implements Syntax {
  private readonly scanner: RecordScanner;
  private readonly skipper: RecordScanner;

  constructor(
    private readonly layout: CsvLayout,
    fields: readonly number[],
  ) {
    this.scanner = new RecordScanner(layout, fields);
    this.skipper = new RecordScanner(layout, []);
  }

  skipPreamble(passage: Passage): number {
    const { skipLines, header, maxRecordBytes } = this.layout;
    let at = passage.afterByteOrderMark();
    for (let line = 0; line < skipLines && at < passage.length; line++) at = afterLine(passage, at);
    if (header && at < passage.length) {
      const { fields, end } = this.skipper.fieldsAt(passage, at);
      const [found, expected] = [fields.map((name) => name.trim()), header].map((names) =>
        JSON.stringify(names.slice(0, names.findLastIndex(Boolean) + 1)),
      );
      if (found.toLowerCase() !== expected.toLowerCase()) {
        const message = `the header is ${found}, but the first file's is ${expected}`;
        throw malformed(at, message, 'Read files that differ with union_by_name = true.');
      }
      at = end;
    }
    if (at > maxRecordBytes) throw tooLong(0, maxRecordBytes, 'max_line_size');
    return Math.min(at, passage.length);
  }

  read(passage: Passage, start: number, mark: number, spans: Spans): number {
    return this.scan(this.scanner, passage, start, Math.min(mark + 1, passage.length), spans);
  }

  skip(passage: Passage, start: number, mark: number): number {
    if (start > mark) return start;
    const end = afterLine(passage, mark);
    const { quote } = this.layout;
    const hasQuotes = quote !== '' && passage.buffer.subarray(start, end).includes(quote);
    return hasQuotes ? this.scan(this.skipper, passage, start, mark + 1, new Spans(0, HEAP)) : end;
  }

  /** The first line break either ends a record or lies in quotes. One of the two must be absurd. */
  findBoundary(passage: Passage): number | undefined {
    const outside = afterLine(passage, 0);
    const window = windowBytes(this.layout);
    const inside = this.skipper.endOfOpenRecord(passage, outside);
    const [only, other] = [outside, inside].filter(
      (start) => start !== undefined && this.mayStartRecords(passage, start, window),
    );
    return other === undefined ? only : undefined;
  }

  confirms(passage: Passage, mark: number, boundary: number): boolean {
    return this.mayStartRecords(passage, boundary, mark + windowBytes(this.layout));
  }

  vectorOf(
    passage: Passage,
    spans: Spans,
    slot: number,
    column: WantedColumn,
    memory: Allocator,
  ): Vector {
    return toVector({ passage, spans, slot, remedy }, column, memory);
  }

  /** A load goes on after a bad record, unless that may only look so since the passage ends in it. */
  private scan(
    scanner: RecordScanner,
    passage: Passage,
    start: number,
    limit: number,
    spans: Spans,
  ): number {
    for (let at = start; ; at = afterLine(passage, scanner.lastLine)) {
      try {
        return scanner.scan(passage, at, limit, spans);
      } catch (error) {
        const isCutOff = scanner.reached >= passage.length && !passage.isLast;
        if (!(error instanceof FaultError) || !this.layout.screening || isCutOff) throw error;
        spans.screen?.refuseRecord(scanner.recordStart, error.fault);
      }
    }
  }

  /** Only records that end before `limit` count, since the neighbour can see no further. */
  private mayStartRecords(passage: Passage, start: number, limit: number): boolean {
    if (this.layout.quote === '') return true;
    try {
      this.skipper.scan(passage, start, limit, new Spans(0, HEAP, TRIAL_RECORDS));
      return true;
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      return this.skipper.reached >= limit;
    }
  }
}
