// Each function begins after the statement's first word.

import type { Deallocate, Execute, Prepare } from './ast-prepared.ts';
import { parseQueryOrDml } from './parse-dml.ts';
import { parseType } from './parse-type.ts';
import type { Parser } from './parser.ts';

export function parsePrepare(parser: Parser): Prepare {
  if (parser.peek(1).kind === 'string') parser.refuse('PREPARE TRANSACTION', 'transaction');
  const name = parser.name();
  const types = parser.at('(') ? parser.parenthesizedList(() => parseType(parser)) : [];
  parser.expect('as');
  const statement = parseQueryOrDml(parser);
  const parameterCount = Math.max(parser.parameterCount, types.length);
  parser.parameterCount = 0;
  return { kind: 'prepare', name, types, statement, parameterCount };
}

export function parseExecute(parser: Parser): Execute {
  const name = parser.name();
  const hasArguments = !parser.accept('(', ')') && parser.at('(');
  if ([':=', '=>'].includes(parser.keyword(2))) parser.refuse('a named argument', '(');
  const args = hasArguments ? parser.parenthesized(() => parser.expressions()) : [];
  return { kind: 'execute', name, args };
}

export function parseDeallocate(parser: Parser): Deallocate {
  if (parser.atName(1) || parser.keyword(1) === 'all') parser.accept('prepare');
  return { kind: 'deallocate', name: parser.accept('all') ? undefined : parser.name() };
}
