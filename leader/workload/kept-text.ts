import { concealUrls, mayHoldSecret } from '../sql/conceal.ts';

const MAX_CHARACTERS = 4000;
const FIRST_WORDS = /^\s*\w+(?:\s+\w+)?/;

/** What the history keeps of a statement: its start, and nothing that may be a credential. */
export function keptSql(sql: string): string {
  // A statement of a script comes with blanks in the place of those before it.
  const start = sql.trimStart().slice(0, MAX_CHARACTERS);
  return copy(
    mayHoldSecret(start) ? `${FIRST_WORDS.exec(start)?.[0] ?? ''} …` : concealUrls(start),
  );
}

/** Whether the kept text may lack its end, so that to run it again could do something else. */
export function mayBeCut(kept: string): boolean {
  return kept.length >= MAX_CHARACTERS || kept.endsWith('…');
}

/** The lines after the first quote the statement. */
export function keptError({ message }: Error): string {
  return copy(concealUrls(message.split('\n', 1)[0].slice(0, MAX_CHARACTERS)));
}

/** A slice of a string would keep all of it alive. */
function copy(text: string): string {
  return Buffer.from(text).toString();
}
