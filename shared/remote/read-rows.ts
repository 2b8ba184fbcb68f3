import { ShoalError } from '../errors/shoal-error.ts';
import { BATCH_ROWS } from '../vectors/vector.ts';
import type { Cell, Link, Row } from './driver.ts';
import { columnError } from './errors.ts';
import type { Parameter, RemoteAddress, RemoteBatch, RemoteColumn } from './remote.ts';
import type { Session } from './session.ts';
import { toVector } from './to-vector.ts';

const BATCH_BYTES = 2 ** 20;
/** What a value costs beyond its characters, on the wire. */
const CELL_BYTES = 4;

export function bytesOfCell(cell: Cell): number {
  return CELL_BYTES + (cell === null || typeof cell === 'number' ? 0 : cell.length);
}

interface Page {
  readonly rows: Row[];
  bytes: number;
}

/** Rows that have come and are not yet taken. The socket is read only while no page is full. */
class Inbox {
  private readonly full: Page[] = [];
  private filling: Page = { rows: [], bytes: 0 };
  private link: Link | undefined;
  private wake = () => {};
  private isComplete = false;

  async fill(link: Link, sql: string, parameters: readonly Parameter[]): Promise<void> {
    this.link = link;
    await link.query(sql, parameters, (row) => this.add(row));
    link.resume();
    if (this.filling.rows.length > 0) this.full.push(this.filling);
    this.isComplete = true;
    this.wake();
  }

  /** Resolves once there is a page, or there will be no more. */
  ready(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
      if (this.full.length > 0 || this.isComplete) resolve();
    });
  }

  take(): Page | undefined {
    const page = this.full.shift();
    if (this.full.length === 0) this.link?.resume();
    return page;
  }

  private add(row: Row): void {
    const page = this.filling;
    for (const cell of row) page.bytes += bytesOfCell(cell);
    if (page.rows.push(row) < BATCH_ROWS && page.bytes < BATCH_BYTES) return;
    this.full.push(page);
    this.filling = { rows: [], bytes: 0 };
    this.link?.pause();
    this.wake();
  }
}

function toBatch(
  page: Page,
  columns: readonly RemoteColumn[],
  address: RemoteAddress,
): RemoteBatch {
  const vectors = columns.map((column, at) => {
    try {
      return toVector(
        page.rows.map((row) => row[at]),
        column.type,
      );
    } catch (error) {
      throw error instanceof ShoalError ? columnError(address, column, error) : error;
    }
  });
  return { rows: page.rows.length, columns: vectors, bytes: page.bytes };
}

export async function* readRows(
  session: Session,
  sql: string,
  parameters: readonly Parameter[],
  columns: readonly RemoteColumn[],
): AsyncGenerator<RemoteBatch> {
  const inbox = new Inbox();
  let isDone = false;
  try {
    await session.run((link) => link.begin('read'));
    const query = session.start((link) => inbox.fill(link, sql, parameters));
    for (;;) {
      await session.wait(inbox.ready());
      const page = inbox.take();
      if (!page) break;
      yield toBatch(page, columns, session.address);
    }
    await session.wait(query);
    await session.run((link) => link.commit());
    isDone = true;
  } finally {
    if (!isDone) await session.close();
  }
}
