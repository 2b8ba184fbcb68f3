import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { Lexer } from './lexer.ts';

/**
 * The statements of a script, without the empty ones. Each is led by blanks that keep it at its
 * line and column, so that its errors point into the script.
 */
export function splitStatements(script: string): string[] {
  const text = script.replace(/^\uFEFF/, '');
  const statements: string[] = [];
  let line = 0;
  let column = 0;
  for (const { source, empty } of cutAtSemicolons(text)) {
    if (!empty) statements.push('\n'.repeat(line) + ' '.repeat(column) + source);
    const lines = `${source};`.split(/\r\n?|\n/);
    line += lines.length - 1;
    column = (lines.length > 1 ? 0 : column) + [...lines[lines.length - 1]].length;
  }
  return statements;
}

export interface ScriptPiece {
  readonly source: string;
  /** Where it lies in the script. */
  readonly start: number;
  readonly empty: boolean;
}

export function* cutAtSemicolons(text: string): Iterable<ScriptPiece> {
  const lexer = new Lexer(text);
  let start = 0;
  let empty = true;
  try {
    for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
      const ends = token.kind === 'symbol' && token.text === ';';
      if (ends) {
        yield { source: text.slice(start, token.offset), start, empty };
        start = token.end;
      }
      empty = ends;
    }
  } catch (error) {
    // The statements before a bad token still run; the parser reports it in its turn.
    if (!(error instanceof ShoalError)) throw error;
    empty = false;
  }
  yield { source: text.slice(start), start, empty };
}
