// COPY FROM STDIN. The data is kept in a file under --data, which the nodes load like any other.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { immutableFile } from '../../../shared/storage/storage.ts';
import type { Upload } from '../../../shared/storage/writable.ts';
import { TEMPORARY_FOLDER } from '../../catalog/own-paths.ts';
import type { PhaseClock } from '../../profile/phase-clock.ts';
import type { Client, StatementResult } from '../../session/session.ts';
import type { CopyFrom } from '../../sql/ast-copy.ts';
import { unsupported } from '../../sql/errors.ts';
import type { TableStore } from '../../tables/table-store.ts';
import type { StatementContext } from '../context.ts';
import { checkReceiving, copyReceived } from './copy-from.ts';

/** Clients send as little as a row at a time. */
const PIECE_BYTES = 2 ** 20;
/** psql passes on the line that ends its input. */
const END_MARKER = /(?<=^|\n)\\\.\r?\n?$/;
const TAIL_BYTES = 5;

type InContext = <T>(work: (context: StatementContext) => Promise<T>) => Promise<T>;

interface Surroundings {
  readonly client: Client | undefined;
  readonly signal: AbortSignal;
  readonly store: TableStore;
  readonly clock: PhaseClock | undefined;
  /** Shows the catalog, and changes nothing. */
  readonly peek: InContext;
  /** In the statement's transaction. It may run its work again, which a client could not. */
  readonly run: InContext;
}

export async function copyStdin(
  statement: CopyFrom,
  around: Surroundings,
): Promise<StatementResult> {
  const { client, signal, store } = around;
  if (!client?.copyInput) throw needsPostgres('STDIN', statement.path.offset);
  const columnCount = await around.peek(async (context) => checkReceiving(statement, context));
  // It lies where a temporary table would, so VACUUM removes what a crash leaves.
  const id = randomUUID();
  const folder = `${store.root}/${TEMPORARY_FOLDER}/${id}`;
  const path = `${folder}/data/stdin`;
  store.temporary.add(id);
  try {
    around.clock?.enter('client');
    const size = await save(client.copyInput(columnCount), store.storage.create(path), signal);
    around.clock?.enter('other');
    const file = immutableFile(path, size);
    return await around.run(async (context) => {
      const result = await copyReceived(statement, file, context);
      around.clock?.enter('commit');
      return result;
    });
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    const message = error.message.replaceAll(`file "${path}"`, 'STDIN');
    throw message === error.message ? error : ShoalError.fromData({ ...error.toData(), message });
  } finally {
    store.temporary.delete(id);
    await store.storage.removeFolder(folder).catch(() => {});
  }
}

export function needsPostgres(stream: 'STDIN' | 'STDOUT', offset: number): ShoalError {
  const hint = "Name a file, or connect by PostgreSQL's protocol, as psql's \\copy does.";
  return unsupported(`COPY with ${stream} from this client`, offset, hint);
}

/** Gives the size of the file. */
async function save(input: AsyncIterable<Uint8Array>, upload: Upload, signal: AbortSignal) {
  let held: Uint8Array[] = [];
  let [heldBytes, savedBytes] = [0, 0];
  try {
    for await (const chunk of input) {
      signal.throwIfAborted();
      if (chunk.length > 0) held.push(chunk);
      heldBytes += chunk.length;
      if (heldBytes < PIECE_BYTES) continue;
      const piece = Buffer.concat(held);
      held = [Buffer.from(piece.subarray(-TAIL_BYTES))];
      savedBytes += heldBytes - TAIL_BYTES;
      heldBytes = TAIL_BYTES;
      await upload.append([piece.subarray(0, -TAIL_BYTES)]);
    }
    const rest = Buffer.concat(held);
    const marker = END_MARKER.exec(rest.subarray(-TAIL_BYTES).toString('latin1'))?.[0] ?? '';
    await upload.append([rest.subarray(0, rest.length - marker.length)]);
    await upload.finish();
    return savedBytes + rest.length - marker.length;
  } catch (error) {
    await upload.abort();
    throw error;
  }
}
