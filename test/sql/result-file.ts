import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import type { Expected } from '../harness/compare.ts';

/** What follows a statement's `----` line. docs/testing.md describes the format. */
export type Outcome =
  | { readonly kind: 'ok' }
  | { readonly kind: 'error'; readonly sqlState: string; readonly message: string }
  | { readonly kind: 'rows'; readonly source: string; readonly expected: Expected };

export interface Case {
  readonly line: number;
  /** The case as written, down to and with its `----` line. */
  readonly head: string;
  readonly text: string;
  readonly sql: string;
  readonly outcome: Outcome;
}

export const RESULT_FILES = globSync('test/sql/results/*.slt').sort();

export function readCases(path: string): Case[] {
  let nextLine = 1;
  return readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n\n')
    .map((text) => {
      const lines = text.split('\n');
      const line = nextLine;
      nextLine += lines.length + 1;
      const divider = lines.findIndex((candidate) => candidate.startsWith('----'));
      if (divider < 0) throw new Error(`${path}:${line}: the case has no ---- line`);
      const statement = lines.slice(0, divider).filter((candidate) => !candidate.startsWith('#'));
      return {
        line,
        head: lines.slice(0, divider + 1).join('\n'),
        text,
        sql: statement.join('\n'),
        outcome: parseOutcome(lines[divider], lines.slice(divider + 1)),
      };
    });
}

function parseOutcome(divider: string, lines: string[]): Outcome {
  const [, word = 'duckdb', sqlState, ...message] = divider.split(' ');
  if (word === 'ok') return { kind: 'ok' };
  if (word === 'error') return { kind: 'error', sqlState, message: message.join(' ') };
  const cells = lines.map((line) => line.split(' | '));
  const floats = cells[0]?.map((_, column) => cells.some((row) => row[column].startsWith('~')));
  const rows = cells.map((row) => row.map(parseCell));
  return { kind: 'rows', source: word, expected: { rows, floats: floats ?? [] } };
}

function parseCell(cell: string): string | null {
  if (cell === 'NULL') return null;
  return cell.startsWith('"') ? JSON.parse(cell) : cell.replace(/^~/, '');
}

export function formatRows({ rows, floats }: Expected): string[] {
  return rows.map((row) => row.map((cell, column) => formatCell(cell, floats[column])).join(' | '));
}

function formatCell(cell: string | null, isFloat: boolean): string {
  if (cell === null) return 'NULL';
  if (isFloat) return `~${cell}`;
  const isAmbiguous = /^(NULL)?$|^["~\s]|\s$|[|\p{Cc}]/u.test(cell);
  return isAmbiguous ? JSON.stringify(cell).replaceAll('|', '\\u007c') : cell;
}
