import type { Name } from './ast.ts';
import type { SessionStatement, SettingStatement } from './ast-session.ts';
import { parseModes } from './parse-transaction.ts';
import type { Parser } from './parser.ts';

/** Settings that the standard spells in words, and sets without "=". */
const SPELT_OUT = new Map([
  ['time zone', 'timezone'],
  ['transaction isolation level', 'transaction_isolation'],
  ['names', 'client_encoding'],
  ['schema', 'search_path'],
]);

/** SET, RESET, SHOW or DISCARD. Undefined if the statement is of another kind. */
export function parseSetting(parser: Parser): SessionStatement | undefined {
  if (parser.accept('set')) return parseSet(parser);
  if (parser.accept('discard')) return parseDiscard(parser);
  const kind = parser.acceptOneOf('show', 'reset');
  if (!kind) return undefined;
  if (parser.accept('all')) return { kind };
  return { kind, name: acceptSpeltOut(parser) ?? parseDottedName(parser) };
}

function acceptSpeltOut(parser: Parser): Name | undefined {
  const { offset } = parser;
  for (const [words, text] of SPELT_OUT) {
    if (parser.accept(...words.split(' '))) return { text, offset };
  }
  return undefined;
}

function parseDottedName(parser: Parser): Name {
  const parts = parser.dottedName();
  return { text: parts.map(({ text }) => text).join('.'), offset: parts[0].offset };
}

function parseSet(parser: Parser): SettingStatement {
  parser.refuse('SET GLOBAL', 'global');
  const isLocal = parser.acceptOneOf('local', 'session') === 'local';
  if (parser.accept('characteristics', 'as', 'transaction')) return parseSetModes(parser, false);
  if (parser.accept('transaction')) return parseSetModes(parser, true);

  const speltOut = acceptSpeltOut(parser);
  const name = speltOut ?? parseDottedName(parser);
  if (!speltOut && !parser.acceptOneOf('=', 'to')) throw parser.unexpected('"=" or TO');
  if (parser.accept('default') || (speltOut && parser.accept('local'))) {
    return isLocal ? { kind: 'set', name, isLocal } : { kind: 'reset', name };
  }
  const { offset } = parser;
  const parts = parser.commaList(() => {
    const sign = parser.acceptOneOf('-') ?? '';
    const { kind } = parser.peek();
    if (kind === 'symbol' || kind === 'parameter' || kind === 'end') {
      throw parser.unexpected('a value');
    }
    return sign + parser.take().text;
  });
  return { kind: 'set', name, value: { text: parts.join(','), offset }, isLocal };
}

function parseSetModes(parser: Parser, isLocal: boolean): SettingStatement {
  parser.refuse('SET TRANSACTION SNAPSHOT', 'snapshot');
  const { offset } = parser;
  const modes = parseModes(parser);
  if (parser.offset === offset) throw parser.unexpected('ISOLATION LEVEL, READ ONLY or READ WRITE');
  return { kind: 'setModes', modes, isLocal };
}

function parseDiscard(parser: Parser): SessionStatement {
  const word = parser.acceptOneOf('all', 'plans', 'sequences', 'temp', 'temporary');
  if (!word) throw parser.unexpected('ALL, PLANS, SEQUENCES or TEMP');
  return { kind: 'discard', target: word === 'temporary' ? 'temp' : word };
}
