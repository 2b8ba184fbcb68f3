import type { Name, Query } from './ast.ts';
import type * as dml from './ast-dml.ts';
import { syntaxError, unsupported } from './errors.ts';
import { DML_VERBS } from './keywords.ts';
import { QUERY_LEVELS } from './limits.ts';
import { parseFrom } from './parse-from.ts';
import { type Definition, parseAfterWith, parseWith, withMentions } from './parse-query.ts';
import type { Parser } from './parser.ts';
import { queryOf } from './syntax.ts';

const UPSERT_HINT = 'Use MERGE.';

type Body<Statement> = Omit<Statement, 'commonTables' | 'offset'>;

/** They are told apart only after the WITH that either may begin with. */
export function parseQueryOrDml(parser: Parser): Query | dml.DmlStatement {
  const { offset } = parser;
  parser.depth.enter(offset, QUERY_LEVELS);
  const definitions = parseWith(parser);
  const statement = parseDml(parser, definitions) ?? parseAfterWith(parser, definitions, offset);
  parser.depth.leave(QUERY_LEVELS);
  return statement;
}

function parseDml(
  parser: Parser,
  definitions: readonly Definition[],
): dml.DmlStatement | undefined {
  const { offset } = parser;
  const verb = parser.acceptOneOf(...DML_VERBS);
  if (!verb) return undefined;
  parser.reserve('returning');
  const body = BODIES[verb](parser);
  if (parser.at('on', 'conflict')) throw unsupported('ON CONFLICT', parser.offset, UPSERT_HINT);
  parser.refuse('RETURNING', 'returning');
  return { ...body, commonTables: withMentions(parser, definitions), offset };
}

const BODIES = { insert: parseInsert, update: parseUpdate, delete: parseDelete, merge: parseMerge };

function parseInsert(parser: Parser): Body<dml.Insert> {
  if (parser.at('or')) {
    throw unsupported(`INSERT OR ${parser.keyword(1).toUpperCase()}`, parser.offset, UPSERT_HINT);
  }
  parser.expect('into');
  const target = { name: parser.objectName() };
  // Only RETURNING and ON CONFLICT could use an alias.
  if (parser.accept('as')) parser.name();
  const byName = parser.accept('by', 'name');
  if (!byName) parser.accept('by', 'position');
  const columns = byName ? 'byName' : parseInsertColumns(parser);
  if (!parser.at('values') && !parser.at('default')) {
    return { kind: 'insert', target, columns, source: parser.query() };
  }
  const rows = parseRows(parser);
  const source = parser.atQueryContinuation() ? parser.query(asQuery(rows)) : rows;
  return { kind: 'insert', target, columns, source };
}

function parseInsertColumns(parser: Parser): Name[] {
  const opensQuery = !parser.atName(1) || parser.at('(', 'values', '(');
  const columns = opensQuery ? [] : parser.columnNames();
  parser.refuse('OVERRIDING', 'overriding');
  return columns;
}

function parseRows(parser: Parser): dml.Rows {
  const { offset } = parser;
  if (parser.accept('default', 'values')) return { kind: 'rows', rows: [[]], offset };
  parser.expect('values');
  return { kind: 'rows', rows: parser.commaList(() => parseRow(parser)), offset };
}

function parseRow(parser: Parser): dml.Assigned[] {
  return parser.parenthesizedList(() => parseAssigned(parser));
}

function parseAssigned(parser: Parser): dml.Assigned {
  if (parser.keyword() !== 'default') return parser.expression();
  return { kind: 'default', offset: parser.take().offset };
}

/** VALUES that a UNION, an ORDER BY or a LIMIT follows is a query like any other. */
function asQuery({ rows, offset }: dml.Rows): Query {
  const plain = rows.map((row) =>
    row.map((cell) => {
      if (cell.kind === 'default') throw syntaxError('DEFAULT is not allowed here', cell.offset);
      return cell;
    }),
  );
  return queryOf({ kind: 'values', rows: plain, offset });
}

function parseTarget(parser: Parser): dml.TargetTable {
  // No table inherits from another.
  if (parser.at('only') && parser.atName(1) && parser.keyword(1) !== 'set') parser.take();
  const name = parser.objectName();
  const hasAlias = parser.accept('as') || (parser.atName() && !parser.at('set'));
  return { name, alias: hasAlias ? parser.name() : undefined };
}

function parseUpdate(parser: Parser): Body<dml.Update> {
  const target = parseTarget(parser);
  const assignments = parseAssignments(parser, target);
  const from = parser.accept('from') ? parseFrom(parser) : undefined;
  return { kind: 'update', target, assignments, from, where: parseWhere(parser) };
}

function parseDelete(parser: Parser): Body<dml.Delete> {
  parser.accept('from');
  const target = parseTarget(parser);
  const from = parser.accept('using') ? parseFrom(parser) : undefined;
  return { kind: 'delete', target, from, where: parseWhere(parser) };
}

function parseWhere(parser: Parser) {
  parser.refuse('WHERE CURRENT OF', 'where', 'current', 'of');
  return parser.accept('where') ? parser.expression() : undefined;
}

function parseAssignments(parser: Parser, target: dml.TargetTable): dml.Assignment[] {
  parser.expect('set');
  const assignment = (): dml.Assignment[] => {
    if (parser.at('(')) return parseRowAssignment(parser);
    if (parser.peek().text === (target.alias ?? target.name.name).text) {
      if (parser.keyword(1) === '.') parser.name();
      parser.accept('.');
    }
    const column = parser.name();
    parser.refuse('assigning to a part of a column', '.');
    parser.refuse('assigning to a part of a column', '[');
    parser.expect('=');
    return [{ column, value: parseAssigned(parser) }];
  };
  return parser.commaList(assignment).flat();
}

function parseRowAssignment(parser: Parser): dml.Assignment[] {
  const columns = parser.columnNames();
  const width = columns.length;
  parser.expect('=');
  const { offset } = parser;
  if (!parser.accept('row') && ['select', 'with', 'from'].includes(parser.keyword(1))) {
    const query = parser.parenthesized(() => parser.query());
    return columns.map((column, index) => ({
      column,
      value: { kind: 'output', query, index, width, offset },
    }));
  }
  const values = parseRow(parser);
  if (values.length !== width) {
    throw syntaxError(`SET names ${width} columns, but gives ${values.length}`, offset);
  }
  return columns.map((column, index) => ({ column, value: values[index] }));
}

function parseMerge(parser: Parser): Body<dml.Merge> {
  parser.expect('into');
  const target = parseTarget(parser);
  parser.expect('using');
  const source = parseFrom(parser);
  parser.expect('on');
  const head = { kind: 'merge', target, source, on: parser.expression() } as const;
  if (parser.accept('remove', 'duplicates')) return { ...head, clauses: 'removeDuplicates' };
  if (!parser.at('when')) throw parser.unexpected('WHEN or REMOVE DUPLICATES');

  const clauses: dml.MergeClause[] = [];
  while (parser.at('when')) {
    const { offset } = parser.take();
    const clause = parseMergeClause(parser, target);
    if (clauses.some(({ matched, condition }) => matched === clause.matched && !condition)) {
      throw syntaxError('no row can reach this WHEN: one before it has no condition', offset);
    }
    clauses.push(clause);
  }
  return { ...head, clauses };
}

function parseMergeClause(parser: Parser, target: dml.TargetTable): dml.MergeClause {
  const matched = !parser.accept('not');
  parser.expect('matched');
  parser.refuse('WHEN NOT MATCHED BY SOURCE', 'by', 'source');
  if (!matched) parser.accept('by', 'target');
  const condition = parser.accept('and') ? parser.expression() : undefined;
  parser.expect('then');
  return { matched, condition, action: parseMergeAction(parser, target, matched) };
}

function parseMergeAction(
  parser: Parser,
  target: dml.TargetTable,
  matched: boolean,
): dml.MergeAction {
  if (parser.accept('do', 'nothing')) return { kind: 'nothing' };
  if (matched) {
    if (parser.accept('delete')) return { kind: 'delete' };
    if (!parser.accept('update')) throw parser.unexpected('UPDATE, DELETE or DO NOTHING');
    return { kind: 'update', assignments: parseAssignments(parser, target) };
  }
  if (!parser.accept('insert')) throw parser.unexpected('INSERT or DO NOTHING');
  const columns = parseInsertColumns(parser);
  const source = parseRows(parser);
  if (source.rows.length > 1) throw syntaxError('MERGE inserts one row at a time', source.offset);
  return { kind: 'insert', columns, source };
}

/** After its first word. */
export function parseAnalyze(parser: Parser): dml.Analyze {
  if (parser.at('compression') && parser.atName(1)) {
    throw unsupported('ANALYZE COMPRESSION', parser.offset, 'Encodings are chosen on every write.');
  }
  parser.accept('verbose');
  const tables =
    parser.atName() && !parser.at('predicate', 'columns')
      ? parser.commaList(() => ({ name: parser.objectName(), columns: parser.columnNames() }))
      : [];
  if (!parser.accept('predicate', 'columns')) parser.accept('all', 'columns');
  return { kind: 'analyze', tables };
}
