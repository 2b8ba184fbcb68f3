import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { formatInstant } from '../../../shared/types/format-in-zone.ts';
import { isNumeric, typeName } from '../../../shared/types/sql-type.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import type { ResultColumn, Session, StatementResult } from '../../session/session.ts';
import { withCaret, withoutCaret } from '../../sql/errors.ts';
import { cutAtSemicolons } from '../../sql/split.ts';
import { failureOf } from './exchange.ts';
import type { Failure, Outcome, Row, Rows, RunEvent } from './messages.ts';

const MAX_STATEMENTS = 1000;
const MAX_ROWS = 10_000;
/** Over all the results of a script. */
const MAX_CHARACTERS = 16_000_000;
/** What a value costs beside its text, so that a result of NULLs has a size too. */
const CELL_CHARACTERS = 4;

interface Piece {
  readonly source: string;
  readonly script: string;
  readonly start: number;
}

export function statementsOf(script: string): Piece[] {
  const pieces: Piece[] = [];
  for (const { source, start, empty } of cutAtSemicolons(script)) {
    if (empty || pieces.push({ source, script, start }) <= MAX_STATEMENTS) continue;
    const message = `the console runs at most ${MAX_STATEMENTS} statements at a time`;
    throw new ShoalError('programLimitExceeded', message, { hint: 'Use shoal sql -f.' });
  }
  return pieces;
}

/** As the shell does: each statement commits by itself, and the first to fail ends the script. */
export async function* runScript(
  session: Session,
  statements: readonly Piece[],
  signal: AbortSignal,
): AsyncIterable<RunEvent> {
  const room = { characters: MAX_CHARACTERS };
  for (const piece of statements) {
    if (signal.aborted) {
      yield { kind: 'ended', elapsedMs: 0, notices: [], error: failureOf(signal.reason) };
      return;
    }
    const notices: Failure[] = [];
    const notify = (_: string, notice: ShoalError) => void notices.push(failureOf(notice));
    const startedAt = performance.now();
    const result = session.execute(piece.source.trimStart(), [], signal, { notify });
    const queryId = session.running?.id;
    const ending = result
      .then(async (result): Promise<Partial<Outcome>> => {
        const { command, rowsAffected, columns } = result;
        const rows = await firstRows(result, room, signal);
        return { command, rowsAffected, result: columns.length > 0 ? rows : undefined };
      })
      .catch((error) => ({ error: placedFailure(error, piece) }));
    yield { kind: 'started', queryId };
    const outcome = await ending;
    yield { kind: 'ended', queryId, elapsedMs: performance.now() - startedAt, notices, ...outcome };
    if (outcome.error) return;
  }
}

/** To leave the batches early stops the query. */
async function firstRows(
  { columns, batches }: StatementResult,
  room: { characters: number },
  signal: AbortSignal,
): Promise<Rows> {
  const headings = columns.map(({ name, type }) => {
    return { name, type: typeName(type), isNumeric: isNumeric(type) };
  });
  const rows: Row[] = [];
  for await (const batch of batches) {
    for (let at = 0; at < batch.rows; at++) {
      if (rows.length === MAX_ROWS) return { columns: headings, rows, cutBy: 'rows' };
      const row = columns.map((column, index) => textOf(batch.columns[index], at, column));
      const size = row.reduce((sum, text) => sum + CELL_CHARACTERS + (text?.length ?? 0), 0);
      if (size > room.characters) return { columns: headings, rows, cutBy: 'size' };
      room.characters -= size;
      rows.push(row);
    }
  }
  // A stream that is stopped ends like any other. A write that has committed was not stopped.
  if (Symbol.asyncIterator in batches) signal.throwIfAborted();
  return { columns: headings, rows };
}

function textOf(vector: Vector, row: number, { type, zone }: ResultColumn): string | null {
  const value = readDatum(vector, row, type);
  if (value === null) return null;
  return zone && typeof value === 'bigint' ? formatInstant(value, zone) : formatDatum(value, type);
}

/** Points into the script, where the session pointed into the statement. */
function placedFailure(error: unknown, { source, script, start }: Piece): Outcome['error'] {
  if (!(error instanceof ShoalError) || error.offset === undefined) return failureOf(error);
  const offset = start + source.length - source.trimStart().length + error.offset;
  const moved = { ...error.toData(), message: withoutCaret(error.message), offset };
  return { ...failureOf(withCaret(ShoalError.fromData(moved), script)), offset };
}
