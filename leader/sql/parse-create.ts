import { didYouMean } from '../../shared/errors/suggest.ts';
import type { IndexKind } from '../../shared/task/file-format.ts';
import type { IfExists, Name, Query, QueryBody } from './ast.ts';
import type * as ddl from './ast-ddl.ts';
import { syntaxError, unsupported } from './errors.ts';
import { mergeLayouts, parseColumn, parseConstraint, parseLayout } from './parse-columns.ts';
import { parseRoleName } from './parse-roles.ts';
import type { Parser } from './parser.ts';

const INDEX_KINDS: readonly IndexKind[] = ['bloom', 'bitmap'];

/** Reads IF NOT EXISTS, if it is there. `replace` says whether OR REPLACE came before. */
export function parseIfExists(parser: Parser, replace: boolean): IfExists {
  const { offset } = parser;
  if (!parser.accept('if', 'not', 'exists')) return replace ? 'replace' : 'fail';
  if (replace) throw syntaxError('OR REPLACE and IF NOT EXISTS cannot be combined', offset);
  return 'keep';
}

/** What follows CREATE [OR REPLACE], if it is a table, view, schema or index. */
export function parseCreateObject(parser: Parser, replace: boolean): ddl.DdlStatement | undefined {
  const temporary = acceptTemporary(parser, 'table') || acceptTemporary(parser, 'view');
  // Every commit is as durable as any other.
  if (!temporary && parser.at('unlogged', 'table')) parser.take();
  const object = parser.acceptOneOf('table', 'view');
  if (object) {
    const ifExists = parseIfExists(parser, replace);
    const target = { name: parser.objectName(), temporary, ifExists };
    return object === 'table' ? parseTable(parser, target) : parseView(parser, target);
  }
  if (replace) return undefined;
  parser.refuse('CREATE UNIQUE INDEX', 'unique', 'index');
  if (parser.accept('index')) return parseIndex(parser);
  if (!parser.accept('schema')) return undefined;
  const ifNotExists = parser.accept('if', 'not', 'exists');
  const isOwners = parser.atName(1) && parser.accept('authorization');
  const name = isOwners ? parseRoleName(parser) : parser.schemaName();
  const owner = isOwners
    ? name
    : parser.accept('authorization')
      ? parseRoleName(parser)
      : undefined;
  parser.refuse('QUOTA', 'quota');
  return { kind: 'createSchema', name, owner, ifNotExists };
}

/** Takes [LOCAL] TEMP[ORARY] only if `object` comes next. */
function acceptTemporary(parser: Parser, object: string): boolean {
  const distance = parser.at('local') ? 1 : 0;
  const isTemporary = ['temp', 'temporary'].includes(parser.keyword(distance));
  if (!isTemporary || parser.keyword(distance + 1) !== object) return false;
  parser.accept('local');
  parser.take();
  return true;
}

function parseTable(parser: Parser, target: ddl.NewRelation): ddl.DdlStatement {
  const listsOnlyNames = [',', ')'].includes(parser.keyword(2));
  if (!parser.at('(') || listsOnlyNames) return parseTableAs(parser, target);
  const columns: (ddl.ColumnSyntax | ddl.LikeTable)[] = [];
  const constraints: ddl.ConstraintSyntax[] = [];
  let layout: ddl.Layout = {};
  parser.expect('(');
  do {
    const { offset } = parser;
    const constraint = parseConstraint(parser);
    if (constraint) constraints.push(constraint);
    else if (parser.accept('like')) columns.push(parseLike(parser));
    else {
      const parsed = parseColumn(parser);
      columns.push(parsed.column);
      constraints.push(...parsed.constraints);
      layout = mergeLayouts(layout, parsed.layout, offset);
    }
  } while (parser.accept(','));
  if (!parser.accept(')')) throw parser.unexpected('"," or ")"');
  layout = parseLayout(parser, layout);
  return { kind: 'createTable', ...target, columns, constraints, layout };
}

function parseLike(parser: Parser): ddl.LikeTable {
  const like = parser.objectName();
  const choice = parser.acceptOneOf('including', 'excluding');
  if (choice && !parser.acceptOneOf('defaults', 'all')) throw parser.unexpected('DEFAULTS');
  return { like, withDefaults: choice === 'including' };
}

function parseTableAs(parser: Parser, target: ddl.NewRelation): ddl.CreateTableAs {
  const columns = parser.columnNames();
  const layout = parseLayout(parser);
  if (!parser.accept('as')) throw parser.unexpected('columns with their types, or AS and a query');
  const query = parser.query();
  const withData = parser.accept('with', 'data') || !parser.accept('with', 'no', 'data');
  return { kind: 'createTableAs', ...target, columns, layout, query, withData };
}

function parseView(parser: Parser, target: ddl.NewRelation): ddl.CreateView {
  const columns = parser.columnNames();
  parser.expect('as');
  const query = parser.written(() => parser.query());
  const lateBinding = parser.accept('with', 'no', 'schema', 'binding');
  return { kind: 'createView', ...target, columns, query, lateBinding };
}

function parseIndex(parser: Parser): ddl.CreateIndex {
  const ifNotExists = parser.accept('if', 'not', 'exists');
  const name = parser.at('on') ? undefined : parser.name();
  parser.expect('on');
  const table = parser.objectName();
  const before = parseIndexKind(parser);
  const columns = parser.parenthesizedList(() => parseIndexColumn(parser));
  const method = before ?? parseIndexKind(parser) ?? 'bloom';
  return { kind: 'createIndex', name, table, method, columns, ifNotExists };
}

/** No kind of index has an order, so a direction has no effect. */
function parseIndexColumn(parser: Parser): Name {
  const name = parser.name();
  parser.acceptOneOf('asc', 'desc');
  if (!parser.accept('nulls', 'first')) parser.accept('nulls', 'last');
  return name;
}

function parseIndexKind(parser: Parser): IndexKind | undefined {
  if (!parser.accept('using')) return undefined;
  const kind = parser.acceptOneOf(...INDEX_KINDS);
  if (kind) return kind;
  // Tools name PostgreSQL's kinds for what a Bloom filter does here: finding rows by a key.
  if (parser.acceptOneOf('btree', 'hash')) return 'bloom';
  const { text, offset } = parser.name();
  const hint = didYouMean(text, INDEX_KINDS) ?? 'The kinds of index are BLOOM and BITMAP.';
  throw unsupported(`an index USING ${text.toUpperCase()}`, offset, hint);
}

/** What follows the INTO of a SELECT. */
export function parseInto(parser: Parser): ddl.NewRelation {
  const marked = parser.atName(1) || parser.keyword(1) === 'table';
  const temporary = marked && parser.acceptOneOf('temp', 'temporary') !== undefined;
  parser.accept('table');
  return { name: parser.objectName(), temporary, ifExists: 'fail' };
}

/** A query whose first SELECT has an INTO is a CREATE TABLE AS. */
export function queryOrSelectInto(syntax: Query): Query | ddl.CreateTableAs {
  let target: ddl.NewRelation | undefined;
  const withoutInto = (body: QueryBody): QueryBody => {
    if (body.kind === 'query') return { ...body, body: withoutInto(body.body) };
    if (body.kind === 'union')
      return { ...body, arms: body.arms.with(0, withoutInto(body.arms[0])) };
    if (body.kind === 'values') return body;
    if (body.kind !== 'select') return { ...body, left: withoutInto(body.left) };
    target = body.into;
    return { ...body, into: undefined };
  };
  const query = { ...syntax, body: withoutInto(syntax.body) };
  if (!target) return syntax;
  return { kind: 'createTableAs', ...target, columns: [], layout: {}, query, withData: true };
}
