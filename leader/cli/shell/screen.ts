import { forTerminal } from '../printable.ts';
import type { Draft } from './draft.ts';
import { CONTINUATION, PROMPT } from './prompt.ts';
import { graphemesOf, sizeOf, truncate, widthOf } from './width.ts';

const MAX_CHOICES = 60;
const CLEAR_BELOW = '\x1b[J';

const up = (rows: number) => (rows > 0 ? `\x1b[${rows}A` : '');
const toColumn = (column: number) => `\x1b[${column + 1}G`;

/** Draws the draft over its last drawing. */
export class Screen {
  /** How far the cursor is below the drawing's first row. */
  #depth = 0;

  /** A draft that is taller than the terminal shows the part around the cursor. */
  draw(draft: Draft, choices: readonly string[] = []): void {
    const size = sizeOf(process.stderr);
    const { rows, cursor } = layOut(draft, size.columns);
    const first = Math.max(0, cursor.row - size.rows + 1);
    const shown = [...rows, ...inColumns(choices, size.columns)].slice(first, first + size.rows);
    const depth = cursor.row - first;
    this.#replace(shown.join('\n') + up(shown.length - 1 - depth) + toColumn(cursor.column));
    this.#depth = depth;
  }

  /** Leaves the whole draft above whatever comes next. */
  finish(draft: Draft, mark = ''): void {
    this.#replace(`${layOut(draft, sizeOf(process.stderr).columns).rows.join('\n')}${mark}\n`);
  }

  clear(): void {
    this.#replace('\x1b[H\x1b[2J');
  }

  #replace(text: string): void {
    process.stderr.write(`${up(this.#depth)}\r${CLEAR_BELOW}${text}`);
    this.#depth = 0;
  }
}

/** Wraps short of the last column, where terminals disagree about the cursor. */
function layOut({ text, cursor: offset }: Draft, columns: number) {
  const rows: string[] = [];
  let cursor = { row: 0, column: 0 };
  let at = 0;
  for (const line of text.split('\n')) {
    let row = at === 0 ? PROMPT : CONTINUATION;
    let width = row.length;
    for (const grapheme of [...graphemesOf(line), '']) {
      const shown = grapheme === '\t' ? '    ' : forTerminal(grapheme);
      if (width + widthOf(shown) >= columns) {
        rows.push(row);
        [row, width] = ['', 0];
      }
      if (at <= offset) cursor = { row: rows.length, column: width };
      row += shown;
      width += widthOf(shown);
      at += grapheme.length || 1;
    }
    rows.push(row);
  }
  return { rows, cursor };
}

function inColumns(choices: readonly string[], columns: number): string[] {
  const cells = choices.slice(0, MAX_CHOICES).map((it) => truncate(forTerminal(it), columns - 3));
  const width = Math.max(0, ...cells.map(widthOf)) + 2;
  const perRow = Math.max(1, Math.floor((columns - 1) / width));
  const padded = cells.map((cell) => cell + ' '.repeat(width - widthOf(cell)));
  const rows = [];
  while (padded.length > 0) rows.push(padded.splice(0, perRow).join(''));
  if (choices.length > MAX_CHOICES) rows.push(`and ${choices.length - MAX_CHOICES} more`);
  return rows;
}
