// A result cut to the terminal: its first and last rows, and as much of each column as there is room for.

import { isNumeric } from '../../../shared/types/sql-type.ts';
import type { QueryResult } from '../../client/connection.ts';
import { type TextRow, textRowReader } from '../../client/rows.ts';
import { counted } from '../counted.ts';
import { forTerminal, printable } from '../printable.ts';
import { truncate, widthOf } from './width.ts';

const GAP = ' | ';
/** Columns are left out before any is cut to less. */
const LEAST_WIDTH = 12;
/** More than any terminal shows, so that a huge value is not measured whole. */
const MOST_CHARACTERS = 4000;

export interface Room {
  readonly columns: number;
  readonly rows: number;
}

export async function fittedTable(result: QueryResult, room: Room): Promise<string> {
  const { rows, count } = await endsOf(result, room.rows);
  const { columns } = result;
  const lines = [columns.map(({ name }) => name), ...rows].map((row) => row.map(cellOf));
  const wanted = columns.map((_, at) =>
    lines.reduce((most, line) => Math.max(most, widthOf(line[at])), 1),
  );
  const isNumber = columns.map(({ type }) => isNumeric(type));
  const widths = shareOut(wanted, isNumber, room.columns - 2);
  const isNarrowed = widths.length < columns.length;
  if (rows.length < count)
    lines.splice(
      1 + Math.ceil(room.rows / 2),
      0,
      widths.map(() => '…'),
    );

  const [header, ...body] = lines.map((line) => {
    const cells = widths.map((width, at) => {
      const text = truncate(line[at], width);
      const padding = ' '.repeat(width - widthOf(text));
      return isNumber[at] ? padding + text : text + padding;
    });
    return ` ${[...cells, ...(isNarrowed ? ['…'] : [])].join(GAP)}`.trimEnd();
  });
  const rule = [...widths, ...(isNarrowed ? [1] : [])].map((width) => '-'.repeat(width + 2));
  const notes = [
    `${counted(count, 'row')}${rows.length < count ? `, ${rows.length} shown` : ''}`,
    ...(isNarrowed ? [`${columns.length} columns, ${widths.length} shown`] : []),
    ...(rows.length < count || isNarrowed ? ['\\fit shows all'] : []),
  ];
  return `${[header, rule.join('+'), ...body, `(${notes.join('; ')})`].join('\n')}\n`;
}

function cellOf(value: string | null): string {
  return forTerminal(printable((value ?? 'NULL').slice(0, MOST_CHARACTERS)));
}

/** Counts all the rows, but makes text of `most` at most. */
async function endsOf({ columns, batches }: QueryResult, most: number) {
  const head: TextRow[] = [];
  const tailRows = Math.floor(most / 2);
  let tail: (() => TextRow)[] = [];
  let count = 0;
  for await (const batch of batches) {
    const read = textRowReader(batch, columns);
    let row = 0;
    while (row < batch.numRows && head.length < most - tailRows) head.push(read(row++));
    const first = Math.max(row, batch.numRows - tailRows);
    const last = Array.from({ length: batch.numRows - first }, (_, at) => () => read(first + at));
    tail = [...tail, ...last].slice(-tailRows);
    count += batch.numRows;
  }
  return { rows: [...head, ...tail.map((read) => read())], count };
}

/** The widths of the columns that are shown. The widest give way, but a number is never cut. */
function shareOut(wanted: readonly number[], isNumber: readonly boolean[], room: number): number[] {
  const capped = (cap: number, count: number) =>
    wanted.slice(0, count).map((width, at) => (isNumber[at] ? width : Math.min(width, cap)));
  function fits(cap: number, count: number): boolean {
    const marker = count < wanted.length ? GAP.length + 1 : 0;
    return capped(cap, count).reduce((sum, width) => sum + GAP.length + width) + marker <= room;
  }
  let count = Math.min(wanted.length, room);
  while (count > 1 && !fits(LEAST_WIDTH, count)) count--;
  let cap = room;
  while (cap > 1 && !fits(cap, count)) cap--;
  return capped(cap, count);
}
