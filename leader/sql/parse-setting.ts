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

/** SET, RESET, SHOW, DISCARD or a PRAGMA of profiling. Undefined if the statement is of another kind. */
export function parseSetting(parser: Parser): SessionStatement | undefined {
  if (parser.accept('set')) return parseSet(parser);
  if (parser.accept('discard')) return parseDiscard(parser);
  if (parser.at('pragma')) return parsePragma(parser);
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
  return { kind: 'set', name, value: parseValue(parser), isLocal };
}

function parseValue(parser: Parser): Name {
  const { offset } = parser;
  const parts = parser.commaList(() => {
    const sign = parser.acceptOneOf('-') ?? '';
    const { kind } = parser.peek();
    if (kind === 'symbol' || kind === 'parameter' || kind === 'end') {
      throw parser.unexpected('a value');
    }
    return sign + parser.take().text;
  });
  return { text: parts.join(','), offset };
}

/** DuckDB's ways to set `enable_profiling`. */
function parsePragma(parser: Parser): SettingStatement | undefined {
  const verb = /^(enable|disable)_profil(?:e|ing)$/.exec(parser.keyword(1))?.[1];
  if (!verb) return undefined;
  parser.take();
  const { offset } = parser.take();
  let value: Name = { text: verb === 'enable' ? 'query_tree' : 'off', offset };
  if (verb === 'enable' && parser.accept('=')) value = parseValue(parser);
  else if (verb === 'enable' && parser.at('('))
    value = parser.parenthesized(() => parseValue(parser));
  return { kind: 'set', name: { text: 'enable_profiling', offset }, value, isLocal: false };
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
