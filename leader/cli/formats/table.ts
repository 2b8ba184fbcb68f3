import stringWidth from 'string-width';
import { isNumeric } from '../../../shared/types/sql-type.ts';
import type { TextRow } from '../../client/rows.ts';
import type { ResultColumn } from '../../session/session.ts';

/** How many rows are held to find the widths. Later rows that need more repeat the header. */
const PAGE_ROWS = 10_000;

/** One long value should not pad every other row of its column to its length. */
const MAX_PADDED_WIDTH = 200;

const ESCAPES = new Map([
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
]);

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
  yield `${table.render(page)}(${count} ${count === 1 ? 'row' : 'rows'})\n`;
}

export class Table {
  readonly #names: readonly string[];
  readonly #alignsRight: readonly boolean[];
  #widths: readonly number[] = [];

  constructor(columns: readonly ResultColumn[]) {
    this.#names = columns.map(({ name }) => printable(name));
    this.#alignsRight = columns.map(({ type }) => isNumeric(type));
  }

  /** The rows, under a header unless they line up with the last one. */
  render(rows: readonly TextRow[]): string {
    const cells = rows.map((row) => row.map((value) => printable(value ?? 'NULL')));
    const widths = this.#names.map((name, column) => {
      const least = this.#widths[column] ?? stringWidth(name);
      const widest = cells.reduce((most, row) => Math.max(most, stringWidth(row[column])), least);
      return Math.min(widest, MAX_PADDED_WIDTH);
    });
    const needsHeader = widths.some((width, column) => width !== this.#widths[column]);
    this.#widths = widths;
    const rule = `${widths.map((width) => '-'.repeat(width + 2)).join('+')}\n`;
    const header = needsHeader ? this.#line(this.#names) + rule : '';
    return header + cells.map((row) => this.#line(row)).join('');
  }

  #line(row: readonly string[]): string {
    const padded = row.map((text, column) => {
      const padding = ' '.repeat(Math.max(0, this.#widths[column] - stringWidth(text)));
      if (this.#alignsRight[column]) return padding + text;
      return column === row.length - 1 ? text : text + padding;
    });
    return ` ${padded.join(' | ')}\n`;
  }
}

/** Data must not break a row's line, or steer the terminal. */
function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (char) => ESCAPES.get(char) ?? `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
