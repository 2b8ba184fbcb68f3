import * as arrow from 'apache-arrow';
import { DATABASE } from '../../../catalog/objects.ts';
import { batchMessage, type IpcMessage } from '../../../flight/flight-data.ts';
import type { StatementContext } from '../../../statements/context.ts';

const MESSAGE_BYTES = 1 << 20;

export type Cell = null | boolean | number | string | Uint8Array | readonly string[];

/** The answer to a metadata command. The standard fixes each schema, to its nullability. */
export interface Listing {
  readonly schema: arrow.Schema;
  batches(context: StatementContext): Promise<Iterable<IpcMessage>>;
}

export const TEXT = new arrow.Utf8();
export const INT32 = new arrow.Int32();

export const required = (name: string, type: arrow.DataType) => new arrow.Field(name, type, false);
export const optional = (name: string, type: arrow.DataType) => new arrow.Field(name, type, true);

/** `order` names the columns to sort by. */
export function listing(
  fields: arrow.Field[],
  order: readonly string[],
  rowsOf: (context: StatementContext) => Cell[][] | Promise<Cell[][]>,
): Listing {
  const keys = order.map((key) => fields.findIndex(({ name }) => name === key));
  const byKeys = (a: Cell[], b: Cell[]) =>
    keys.reduce((found, key) => found || compare(a[key], b[key]), 0);
  return {
    schema: new arrow.Schema(fields),
    batches: async (context) => messagesOf(fields, (await rowsOf(context)).sort(byKeys)),
  };
}

/** A filter that is absent lets all through. An empty one asks for what has no catalog: nothing. */
export function isOurCatalog(catalog: string | null | undefined): boolean {
  return (catalog ?? DATABASE) === DATABASE;
}

function compare(a: Cell, b: Cell): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return a === b ? 0 : Buffer.compare(Buffer.from(String(a)), Buffer.from(String(b)));
}

function* messagesOf(fields: readonly arrow.Field[], rows: Cell[][]): Iterable<IpcMessage> {
  for (let start = 0, end = 0; start < rows.length; start = end) {
    for (let bytes = 0; end < rows.length && bytes < MESSAGE_BYTES; end++) {
      for (const cell of rows[end]) bytes += cell instanceof Uint8Array ? cell.length : 64;
    }
    const part = rows.slice(start, end);
    const cellsOf = (column: number) => part.map((row) => row[column]);
    const columns = fields.map(({ type }, at) => arrow.vectorFromArray(cellsOf(at), type).data[0]);
    yield batchMessage(columns, part.length);
  }
}
