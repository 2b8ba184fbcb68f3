import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Statement, WarehouseStatement } from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import { parseAccess } from './parse-access.ts';
import { parseAlter, parseComment, parseDropObjects, parseTruncate } from './parse-alter.ts';
import { parseAttachStatement } from './parse-attach.ts';
import { parseCopy, parseUnload } from './parse-copy.ts';
import { parseCreateObject, parseIfExists, queryOrSelectInto } from './parse-create.ts';
import { parseCursor } from './parse-cursor.ts';
import { parseAnalyze, parseQueryOrDml } from './parse-dml.ts';
import { parseExplainMode } from './parse-explain-mode.ts';
import { parseFrom } from './parse-from.ts';
import { parseDeallocate, parseExecute, parsePrepare } from './parse-prepared.ts';
import { parseSecret } from './parse-secret.ts';
import { selectAll } from './parse-select.ts';
import { parseSetting } from './parse-setting.ts';
import { parseTransaction } from './parse-transaction.ts';
import { parseVacuum } from './parse-vacuum.ts';
import type { Parser } from './parser.ts';

const FIRST_WORDS = [
  'SELECT',
  'WITH',
  'VALUES',
  'INSERT',
  'UPDATE',
  'DELETE',
  'MERGE',
  'COPY',
  'UNLOAD',
  'ANALYZE',
  'EXPLAIN',
  'DESCRIBE',
  'CREATE',
  'ALTER',
  'DROP',
  'TRUNCATE',
  'VACUUM',
  'COMMENT',
  'BEGIN',
  'COMMIT',
  'ROLLBACK',
  'SAVEPOINT',
  'LOCK',
  'PREPARE',
  'EXECUTE',
  'DEALLOCATE',
  'SET',
  'SHOW',
  'RESET',
  'DECLARE',
  'FETCH',
  'DISCARD',
  'CANCEL',
  'GRANT',
  'REVOKE',
  'ATTACH',
  'DETACH',
];

const EXPLAINABLE = wordSet('query createTableAs insert update delete merge');

export function parseStatement(parser: Parser): Statement {
  const { kind, text, offset } = parser.peek();
  if (kind === 'end' || parser.at(';')) return { kind: 'empty' };
  if (parser.atQuery() || parser.at('(') || parser.at('values') || parser.atDml()) {
    const statement = parseQueryOrDml(parser);
    return statement.kind === 'query' ? queryOrSelectInto(statement) : statement;
  }
  if (parser.acceptOneOf('analyze', 'analyse')) return parseAnalyze(parser);
  if (parser.accept('copy')) return parseCopy(parser, offset);
  if (parser.accept('unload')) return parseUnload(parser, offset);
  if (parser.accept('explain')) return parseExplain(parser);
  if (parser.acceptOneOf('describe', 'desc')) return parseDescribe(parser);
  const access = parseAccess(parser);
  if (access) return access;
  if (parser.accept('create')) return parseCreate(parser, offset);
  if (parser.accept('drop')) return parseDrop(parser, offset);
  if (parser.accept('alter')) {
    const object = parser.acceptOneOf('table', 'view');
    if (!object) throw unknownObject(parser, 'ALTER', offset);
    return parseAlter(parser, object);
  }
  if (parser.accept('prepare')) return parsePrepare(parser);
  if (parser.accept('execute')) return parseExecute(parser);
  if (parser.accept('deallocate')) return parseDeallocate(parser);
  if (parser.accept('vacuum')) return parseVacuum(parser);
  if (parser.accept('truncate')) return parseTruncate(parser);
  if (parser.accept('cancel')) return parseCancel(parser);
  if (parser.accept('comment')) return parseComment(parser);
  if (parser.accept('show', 'tables')) return parseShowTables(parser);
  const control =
    parseAttachStatement(parser) ??
    parseSetting(parser) ??
    parseCursor(parser) ??
    parseTransaction(parser);
  if (control) return control;

  parser.refuseOtherStatements();
  const error = parser.unexpected('a statement, such as SELECT');
  const hint = kind === 'word' ? didYouMean(text.toUpperCase(), FIRST_WORDS) : undefined;
  throw hint ? syntaxError(error.message, offset, hint) : error;
}

function parseCancel(parser: Parser): Statement {
  const { offset } = parser;
  const id = Number(parser.digits('the id of a query'));
  const message = parser.peek().kind === 'string' ? parser.take().text : undefined;
  return { kind: 'cancel', id, message, offset };
}

function parseShowTables(parser: Parser): Statement {
  if (!parser.accept('from')) return { kind: 'showTables' };
  if (parser.atName(1)) parser.accept('schema');
  return { kind: 'showTables', schema: parser.schemaName() };
}

/** Of a query, or of all that a table, a view, a file or a function has. */
function parseDescribe(parser: Parser): Statement {
  const isQuery = !parser.accept('table') && (parser.atQuery() || parser.at('('));
  if (isQuery) return { kind: 'describe', query: parser.query() };
  return { kind: 'describe', query: selectAll(parseFrom(parser)) };
}

function parseExplain(parser: Parser): Statement {
  const mode = parseExplainMode(parser);
  const { offset } = parser;
  parser.refuse('EXPLAIN of EXPLAIN', 'explain');
  const statement = parseStatement(parser);
  if (statement.kind === 'empty') throw parser.unexpected('a statement, such as SELECT');
  if (statement.kind === 'execute') return { ...statement, explain: mode };
  if (isExplainable(statement)) return { kind: 'explain', mode, statement, offset };
  throw unsupported('EXPLAIN of a statement that has no plan', offset);
}

function isExplainable(statement: Statement): statement is WarehouseStatement {
  return EXPLAINABLE.has(statement.kind);
}

function parseCreate(parser: Parser, offset: number): Statement {
  const replace = parser.accept('or', 'replace');
  const statement = parseCreateObject(parser, replace);
  if (statement) return statement;
  const temporary = parser.at('temporary');
  if (!acceptSecret(parser)) throw unknownObject(parser, 'CREATE', offset);
  const ifExists = parseIfExists(parser, replace);
  return { kind: 'createSecret', ...parseSecret(parser), temporary, ifExists };
}

function parseDrop(parser: Parser, offset: number): Statement {
  const object = parser.acceptOneOf('table', 'view', 'schema', 'index');
  if (object) return parseDropObjects(parser, object);
  if (!acceptSecret(parser)) throw unknownObject(parser, 'DROP', offset);
  const ifExists = parser.accept('if', 'exists');
  return { kind: 'dropSecret', name: parser.name(), ifExists };
}

function acceptSecret(parser: Parser): boolean {
  return (
    parser.accept('secret') ||
    parser.accept('temporary', 'secret') ||
    parser.accept('persistent', 'secret')
  );
}

function unknownObject(parser: Parser, verb: string, offset: number): ShoalError {
  if (parser.peek().kind !== 'word')
    return parser.unexpected('TABLE, VIEW or another kind of object');
  if (parser.peek(1).kind === 'word') parser.acceptOneOf('temp', 'temporary');
  const words = [verb, parser.take().text];
  if (['view', 'table', 'schema', 'secret'].includes(parser.keyword()))
    words.push(parser.take().text);
  const hint = didYouMean(words[1].toUpperCase(), ['TABLE', 'VIEW', 'SCHEMA', 'INDEX', 'SECRET']);
  const isMisspelt = hint && !hint.includes(`"${words[1].toUpperCase()}"`);
  return unsupported(words.join(' ').toUpperCase(), offset, isMisspelt ? hint : undefined);
}
