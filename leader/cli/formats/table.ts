import stringWidth from 'string-width';
import { isNumeric } from '../../../shared/types/sql-type.ts';
import type { TextRow } from '../../client/rows.ts';
import type { ResultColumn } from '../../session/session.ts';
import { counted } from '../counted.ts';
import { printable } from '../printable.ts';

/** How many rows are held to find the widths. Later rows that need more repeat the header. */
const PAGE_ROWS = 10_000;

/** One long value should not pad every other row of its column to its length. */
const MAX_PADDED_WIDTH = 200;

/** Printable ASCII and Latin letters, each one column wide. */
const NARROW_TEXT = /^[ -~\u00C0-\u024F]*$/;

interface Cell {
  readonly text: string;
  readonly width: number;
}

export async function* formatTable(
  columns: readonly ResultColumn[],
  batches: AsyncIterable<TextRow[]>,
): AsyncIterable<string> {
  const table = new Table(columns);
  let page: TextRow[] = [];
  let count = 0;
  for await (const rows of batches) {
    page = page.concat(rows);
    count += rows.length;
    if (page.length >= PAGE_ROWS) yield table.render(page.splice(0));
  }
  yield `${table.render(page)}(${counted(count, 'row')})\n`;
}

export class Table {
  readonly #names: readonly Cell[];
  readonly #alignsRight: readonly boolean[];
  #widths: readonly number[] = [];

  constructor(columns: readonly ResultColumn[]) {
    this.#names = columns.map(({ name }) => cellOf(name));
    this.#alignsRight = columns.map(({ type }) => isNumeric(type));
  }

  /** The rows, under a header unless they line up with the last one. */
  render(rows: readonly TextRow[]): string {
    const cells = rows.map((row) => row.map((value) => cellOf(value ?? 'NULL')));
    const widths = this.#names.map((name, column) => {
      const least = this.#widths[column] ?? name.width;
      const widest = cells.reduce((most, row) => Math.max(most, row[column].width), least);
      return Math.min(widest, MAX_PADDED_WIDTH);
    });
    const needsHeader = widths.some((width, column) => width !== this.#widths[column]);
    this.#widths = widths;
    const rule = `${widths.map((width) => '-'.repeat(width + 2)).join('+')}\n`;
    const header = needsHeader ? this.#line(this.#names) + rule : '';
    return header + cells.map((row) => this.#line(row)).join('');
  }

  #line(row: readonly Cell[]): string {
    const padded = row.map(({ text, width }, column) => {
      const padding = ' '.repeat(Math.max(0, this.#widths[column] - width));
      if (this.#alignsRight[column]) return padding + text;
      return column === row.length - 1 ? text : text + padding;
    });
    return ` ${padded.join(' | ')}\n`;
  }
}

function cellOf(value: string): Cell {
  // Measuring by graphemes takes some 20 µs a value.
  if (NARROW_TEXT.test(value)) return { text: value, width: value.length };
  const text = printable(value);
  return { text, width: stringWidth(text) };
}
