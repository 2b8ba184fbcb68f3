import type { Allocator } from '../../memory/allocator.ts';
import type { Vector } from '../../vectors/vector.ts';
import { CLOSE_BRACKET, LF, OPEN_BRACKET } from '../text/ascii.ts';
import { FaultError, malformed, tooLong } from '../text/fault.ts';
import { Passage } from '../text/passage.ts';
import { ABSENT, type Spans } from '../text/spans.ts';
import { type Sizes, type Syntax, type WantedColumn, windowBytes } from '../text/syntax.ts';
import { JsonCursor } from './json-cursor.ts';
import { jsonVector } from './json-vector.ts';
import { KeyTable, repeatedKey, UNKNOWN_KEY, unknownKey } from './key-table.ts';
import { isLandmark, outermostLandmark } from './landmarks.ts';
import { type JsonPath, PathTree } from './path-tree.ts';

export const JSON_FORMATS = ['newline_delimited', 'array', 'unstructured'] as const;

export interface JsonLayout extends Sizes {
  readonly kind: 'json';
  readonly format: (typeof JSON_FORMATS)[number];
  /** The keys of the fields. Undefined if each record as a whole is the one field. */
  readonly keys: readonly string[] | undefined;
  /** The user has named the keys to read, so others are passed over. */
  readonly skipsOtherKeys: boolean;
  readonly ignoresCase?: boolean;
  /** In place of `keys`: the way to each field. */
  readonly paths?: readonly JsonPath[];
}

const NONE = -1;

/**
 * A mark's boundary is the start of the next line, if records are lines. Else it is the first
 * record that is a landmark or lies beyond the window. Should the landmark that is taken for it be
 * nested, reading on meets the end of the record around it, which is shorter than a part, and fails.
 */
export class JsonSyntax implements Syntax {
  private readonly byLine: boolean;
  private readonly keys: KeyTable;
  /** By field, its first cell in a row of spans, or NONE. */
  private readonly places: Int32Array;
  /** By field, where the last record that had it starts. */
  private readonly seenAt: Int32Array;
  private readonly tree: PathTree | undefined;

  constructor(
    private readonly layout: JsonLayout,
    fields: readonly number[],
  ) {
    this.byLine = layout.format === 'newline_delimited';
    this.keys = new KeyTable(layout.keys ?? [], layout.ignoresCase);
    const { paths } = layout;
    this.tree =
      paths && new PathTree(fields.map((field, slot) => ({ path: paths[field], cell: 2 * slot })));
    this.places = new Int32Array((layout.keys ?? paths)?.length ?? 1).fill(NONE);
    this.seenAt = this.places.slice();
    for (const [slot, field] of fields.entries()) this.places[field] = 2 * slot;
  }

  skipPreamble(passage: Passage): number {
    const start = passage.afterByteOrderMark();
    if (this.byLine) return start;
    const cursor = new JsonCursor(passage, false);
    cursor.moveTo(start);
    if (this.layout.format === 'array' && cursor.at < passage.length) {
      if (!cursor.accept(OPEN_BRACKET))
        throw cursor.unexpected('"[" (see format and union_by_name)');
      if (cursor.accept(CLOSE_BRACKET)) expectEnd(cursor);
      else expectMore(cursor);
    }
    return Math.min(cursor.at, passage.length);
  }

  read(passage: Passage, start: number, mark: number, spans: Spans): number {
    for (let at = start; ; ) {
      try {
        return this.walk(passage, at, mark, (cursor) => this.note(cursor, spans));
      } catch (error) {
        // Only where records are lines can a load find the one after a broken one.
        if (!(error instanceof FaultError) || !spans.screen || !this.byLine) throw error;
        spans.screen.refuse(--spans.rows, error.fault);
        at = afterLineFeed(passage, spans.screen.starts[spans.rows]);
      }
    }
  }

  skip(passage: Passage, start: number, mark: number): number {
    if (!this.byLine) return this.walk(passage, start, mark, (cursor) => cursor.skipValue(0));
    return start > mark ? start : afterLineFeed(passage, mark);
  }

  findBoundary(passage: Passage): number | undefined {
    if (this.byLine) return afterLineFeed(passage, 0);
    return outermostLandmark(passage, 0, Math.min(windowBytes(this.layout), passage.length));
  }

  confirms(passage: Passage, mark: number, boundary: number): boolean {
    const end = Math.min(mark + windowBytes(this.layout), passage.length);
    return this.byLine || outermostLandmark(passage, mark, end) === boundary;
  }

  vectorOf(
    passage: Passage,
    spans: Spans,
    slot: number,
    column: WantedColumn,
    memory: Allocator,
  ): Vector {
    // Strings are unescaped in place, which no other column may see.
    const own = this.tree?.overlaps ? Passage.of([passage.buffer], passage.isLast) : passage;
    return jsonVector(own, spans, slot, column, memory);
  }

  /** Has `visit` pass each record from one boundary to that of `mark`, which it gives. */
  walk(passage: Passage, start: number, mark: number, visit: (cursor: JsonCursor) => void): number {
    const { bytes, length } = passage;
    const { format, maxRecordBytes } = this.layout;
    const windowEnd = mark + windowBytes(this.layout);
    const cursor = new JsonCursor(passage, this.byLine);
    let at = start;
    while (at < length) {
      if (this.byLine ? at > mark : at >= mark && (at >= windowEnd || isLandmark(passage, at)))
        break;
      cursor.moveTo(at);
      if (bytes[cursor.at] !== LF) visit(cursor);
      if (cursor.end - at > maxRecordBytes)
        throw tooLong(at, maxRecordBytes, 'maximum_object_size');
      if (format === 'array') {
        if (cursor.nextElement()) expectMore(cursor);
        else expectEnd(cursor);
      } else if (this.byLine && bytes[cursor.at] !== LF)
        throw cursor.unexpected('the end of the line');
      at = this.byLine ? cursor.at + 1 : cursor.at;
    }
    return Math.min(at, length);
  }

  private note(cursor: JsonCursor, spans: Spans): void {
    const { places, seenAt } = this;
    const row = spans.nextRow(cursor.at);
    const { cells, stride } = spans;
    const record = cursor.at;
    for (let cell = row; cell < row + stride; cell += 2) cells[cell] = ABSENT;
    spans.rows++;
    if (this.tree) {
      this.tree.note(cursor, cells, row);
      return;
    }
    if (!this.layout.keys || cursor.kind === 'null') {
      noteValue(cursor, cells, this.layout.keys || stride === 0 ? NONE : row, 0);
      return;
    }
    if (cursor.kind !== 'object') {
      cursor.skipValue(0);
      const hint = 'Read each record as one value with records = false.';
      throw malformed(record, 'a record is not an object', hint);
    }
    let field = UNKNOWN_KEY;
    for (let more = cursor.enter(); more; more = cursor.nextMember()) {
      cursor.key();
      field = this.keys.find(cursor, field);
      if (field === UNKNOWN_KEY) {
        if (!this.layout.skipsOtherKeys) throw unknownKey(cursor);
        cursor.skipValue(1);
      } else {
        if (seenAt[field] === record) throw repeatedKey(cursor);
        seenAt[field] = record;
        noteValue(cursor, cells, places[field] === NONE ? NONE : row + places[field], 1);
      }
    }
  }
}

function noteValue(cursor: JsonCursor, cells: Int32Array, cell: number, depth: number): void {
  const { at, kind } = cursor;
  cursor.skipValue(depth);
  if (cell === NONE || kind === 'null') return;
  cells[cell] = at;
  cells[cell + 1] = cursor.end;
}

function afterLineFeed({ bytes, length }: Passage, from: number): number {
  return Math.min(bytes.indexOf(LF, Math.min(from, length)) + 1, length);
}

function expectMore(cursor: JsonCursor): void {
  if (cursor.passage.isLast && cursor.at >= cursor.passage.length)
    throw cursor.unexpected('a value');
}

function expectEnd(cursor: JsonCursor): void {
  if (cursor.at < cursor.passage.length) throw cursor.unexpected('nothing after the array');
}
