import { didYouMean } from '../../shared/errors/suggest.ts';
import type { ExplainMode, IfExists, Name, Select, Statement } from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { parseFrom } from './parse-from.ts';
import { parseSecretName, parseSecretOptions } from './parse-secret.ts';
import type { Parser } from './parser.ts';

const FIRST_WORDS = [
  'SELECT',
  'WITH',
  'VALUES',
  'EXPLAIN',
  'DESCRIBE',
  'CREATE',
  'DROP',
  'SET',
  'SHOW',
  'RESET',
];

export function parseStatement(parser: Parser): Statement {
  const { kind, text, offset } = parser.peek();
  if (kind === 'end' || parser.at(';')) return { kind: 'empty' };
  if (parser.atQuery() || parser.at('(') || parser.at('values')) return parser.query();
  if (parser.accept('explain')) return parseExplain(parser);
  if (parser.acceptOneOf('describe', 'desc')) return parseDescribe(parser);
  if (parser.accept('create')) return parseCreate(parser, offset);
  if (parser.accept('drop')) return parseDrop(parser, offset);
  if (parser.accept('set')) return parseSet(parser);
  const verb = parser.acceptOneOf('show', 'reset');
  if (verb) {
    parser.refuse('SHOW TABLES', 'tables');
    return { kind: verb, name: parser.accept('all') ? undefined : parser.name() };
  }

  parser.refuseOtherStatements();
  const error = parser.unexpected('a statement, such as SELECT');
  const hint = kind === 'word' ? didYouMean(text.toUpperCase(), FIRST_WORDS) : undefined;
  throw hint ? syntaxError(error.message, offset, hint) : error;
}

/** Of a query, or of all that a file, a function or a view has. */
function parseDescribe(parser: Parser): Statement {
  if (parser.atQuery() || parser.at('(')) return { kind: 'describe', query: parser.query() };
  parser.accept('table');
  const { offset } = parser;
  const items = [{ kind: 'star', offset } as const];
  const body: Select = { kind: 'select', distinct: false, items, from: parseFrom(parser), offset };
  return {
    kind: 'describe',
    query: { kind: 'query', commonTables: [], body, orderBy: [], offset },
  };
}

function parseExplain(parser: Parser): Statement {
  let mode: ExplainMode = 'plan';
  if (parser.acceptOneOf('analyze', 'analyse')) mode = 'analyze';
  else if (parser.at('(') && parser.atName(1) && parser.keyword(1) !== 'values') {
    mode = parser.parenthesized(() => parseExplainOption(parser));
  }
  parser.refuse('EXPLAIN VERBOSE', 'verbose');
  return { kind: 'explain', mode, query: parser.query() };
}

function parseExplainOption(parser: Parser): ExplainMode {
  const hint = 'EXPLAIN takes one of SEGMENTS, CODE and ANALYZE.';
  const mode = parser.acceptOneOf('segments', 'code', 'analyze');
  if (mode && parser.at(',')) throw unsupported('a second EXPLAIN option', parser.offset, hint);
  if (mode) return mode;
  const { text, offset } = parser.name();
  throw unsupported(`EXPLAIN option ${text.toUpperCase()}`, offset, hint);
}

function parseCreate(parser: Parser, offset: number): Statement {
  let ifExists: IfExists = parser.accept('or', 'replace') ? 'replace' : 'fail';
  const object = parseObjectKind(parser, 'CREATE', offset);
  if (parser.accept('if', 'not', 'exists')) {
    if (ifExists === 'replace') {
      throw syntaxError('OR REPLACE and IF NOT EXISTS cannot be combined', offset);
    }
    ifExists = 'keep';
  }
  if (object === 'secret') {
    const name = parseSecretName(parser);
    return { kind: 'createSecret', name, options: parseSecretOptions(parser), ifExists };
  }
  const name = parseViewName(parser);
  const columns = parser.columnNames();
  parser.expect('as');
  return { kind: 'createView', name, columns, query: parser.query(), ifExists };
}

function parseDrop(parser: Parser, offset: number): Statement {
  const object = parseObjectKind(parser, 'DROP', offset);
  const ifExists = parser.accept('if', 'exists');
  if (object === 'secret') return { kind: 'dropSecret', name: parser.name(), ifExists };
  const names = parser.commaList(() => parseViewName(parser));
  parser.refuse('DROP VIEW ... CASCADE', 'cascade');
  return { kind: 'dropView', names, ifExists };
}

function parseObjectKind(parser: Parser, verb: string, offset: number): 'view' | 'secret' {
  if (parser.accept('view')) return 'view';
  if (parser.accept('secret') || parser.accept('temporary', 'secret')) return 'secret';
  if (parser.peek().kind !== 'word') throw parser.unexpected('VIEW or SECRET');
  const words = [verb, parser.take().text];
  if (['view', 'table', 'secret'].includes(parser.keyword())) words.push(parser.take().text);
  throw unsupported(words.join(' ').toUpperCase(), offset);
}

function parseViewName(parser: Parser): Name {
  const name = parser.name();
  parser.refuse('a schema name', '.');
  return name;
}

function parseSet(parser: Parser): Statement {
  for (const word of ['local', 'global', 'transaction']) {
    parser.refuse(`SET ${word.toUpperCase()}`, word);
  }
  parser.refuse('SET TIME ZONE', 'time', 'zone');
  parser.accept('session');
  const name = parser.name();
  if (!parser.acceptOneOf('=', 'to')) throw parser.unexpected('"=" or TO');
  if (parser.accept('default')) return { kind: 'reset', name };

  const { offset } = parser;
  const parts = parser.commaList(() => {
    const sign = parser.acceptOneOf('-') ?? '';
    const { kind } = parser.peek();
    if (kind === 'symbol' || kind === 'parameter' || kind === 'end') {
      throw parser.unexpected('a value');
    }
    return sign + parser.take().text;
  });
  return { kind: 'set', name, value: { text: parts.join(','), offset } };
}
