import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { MAX_COMMON_TABLES, tooLarge } from './limits.ts';
import { parseSelect } from './parse-select.ts';
import type { Parser } from './parser.ts';

/** A common table, and how many table references had been read by its end. */
export type Definition = Omit<ast.CommonTable, 'mentions'> & { readonly referencesBefore: number };

export function parseQuery(parser: Parser, first?: ast.Query): ast.Query {
  const offset = first?.offset ?? parser.offset;
  return parseAfterWith(parser, first ? [] : parseWith(parser), offset, first);
}

export function parseAfterWith(
  parser: Parser,
  definitions: readonly Definition[],
  offset: number,
  first?: ast.Query,
): ast.Query {
  const body = parseUnion(parser, first ?? parseArm(parser));
  const orderBy = parser.accept('order') ? parseOrderBy(parser) : [];
  const { limit, skip } = parseLimits(parser);
  parser.refuse('row locking (FOR UPDATE, FOR SHARE)', 'for');

  const commonTables = withMentions(parser, definitions);
  return { kind: 'query', commonTables, body: unwrap(body), orderBy, limit, skip, offset };
}

/** Once all that can see the definitions has been read. */
export function withMentions(
  parser: Parser,
  definitions: readonly Definition[],
): ast.CommonTable[] {
  return definitions.map(({ referencesBefore, ...table }) => ({
    ...table,
    mentions: countMentions(table.name, parser.references.slice(referencesBefore)),
  }));
}

/** Drops parentheses that hold no clauses of their own, so that an ORDER BY sees through them. */
function unwrap(body: ast.QueryBody): ast.QueryBody {
  if (body.kind !== 'query') return body;
  const hasClauses = body.commonTables.length || body.orderBy.length || body.limit || body.skip;
  return hasClauses ? body : body.body;
}

export function parseWith(parser: Parser): Definition[] {
  if (!parser.accept('with')) return [];
  parser.refuse('WITH RECURSIVE', 'recursive');
  const { offset } = parser;
  const definitions = parser.commaList(() => {
    const name = parser.name();
    const columns = parser.columnNames();
    parser.expect('as');
    // Only a hint: the number of uses decides.
    if (!parser.accept('materialized')) parser.accept('not', 'materialized');
    const query = parser.parenthesized(() => parser.query());
    return { name, columns, query, referencesBefore: parser.references.length };
  });
  if (definitions.length > MAX_COMMON_TABLES) {
    throw tooLarge('tables in one WITH', MAX_COMMON_TABLES, offset);
  }
  return definitions;
}

function countMentions(name: ast.Name, references: readonly ast.TableReference[]): number {
  const folded = name.text.toLowerCase();
  return references.filter(
    (table) => table.kind === 'named' && table.name.text.toLowerCase() === folded,
  ).length;
}

function parseUnion(parser: Parser, first: ast.QueryBody): ast.QueryBody {
  const { offset } = parser;
  const arms = [first];
  let distinctArms = 0;
  while (parser.accept('union')) {
    if (parser.acceptOneOf('all', 'distinct') !== 'all') distinctArms = arms.length + 1;
    parser.refuse('UNION BY NAME', 'by', 'name');
    arms.push(parseArm(parser));
  }
  parser.refuse('INTERSECT', 'intersect');
  parser.refuse('EXCEPT', 'except');
  return arms.length > 1 ? { kind: 'union', arms: arms.map(unwrap), distinctArms, offset } : first;
}

function parseArm(parser: Parser): ast.QueryBody {
  const { offset } = parser;
  if (parser.at('select') || parser.at('from')) return parseSelect(parser);
  if (parser.at('(')) return parser.parenthesized(() => parser.query());
  if (parser.accept('values')) {
    const rows = parser.commaList(() => parser.parenthesized(() => parser.expressions()));
    return { kind: 'values', rows, offset };
  }
  if (parser.atDml()) throw unsupported(`${parser.keyword().toUpperCase()} inside a query`, offset);
  parser.refuseOtherStatements();
  throw parser.unexpected('SELECT');
}

function parseOrderBy(parser: Parser): ast.OrderItem[] {
  parser.expect('by');
  if (parser.accept('all')) return [parseDirection(parser, 'all')];
  return parser.commaList(() => parseDirection(parser, parser.expression()));
}

function parseDirection(parser: Parser, value: ast.OrderItem['value']): ast.OrderItem {
  parser.refuse('ORDER BY ... USING', 'using');
  const descending = parser.acceptOneOf('asc', 'desc') === 'desc';
  if (!parser.accept('nulls')) return { value, descending, nullsFirst: descending };
  const place = parser.acceptOneOf('first', 'last');
  if (!place) throw parser.unexpected('FIRST or LAST');
  return { value, descending, nullsFirst: place === 'first' };
}

/** LIMIT or FETCH, and OFFSET, in either order. */
function parseLimits(parser: Parser): Pick<ast.Query, 'limit' | 'skip'> {
  let limit: ast.Expression | undefined;
  let skip: ast.Expression | undefined;
  for (;;) {
    const { offset } = parser;
    if (!limit && parser.accept('limit')) {
      limit = parser.accept('all') ? { kind: 'null', offset } : parser.expression();
      if (parser.at(',')) {
        throw syntaxError('LIMIT takes one number', parser.offset, 'Write LIMIT n OFFSET m.');
      }
    } else if (!limit && parser.accept('fetch')) {
      limit = parseFetch(parser, offset);
    } else if (!skip && parser.accept('offset')) {
      skip = parser.expression();
      parser.acceptOneOf('row', 'rows');
    } else {
      return { limit, skip };
    }
  }
}

function parseFetch(parser: Parser, offset: number): ast.Expression {
  if (!parser.acceptOneOf('first', 'next')) throw parser.unexpected('FIRST or NEXT');
  let count: ast.Expression = { kind: 'number', text: '1', offset };
  if (!parser.acceptOneOf('row', 'rows')) {
    count = parser.expression();
    if (!parser.acceptOneOf('row', 'rows')) throw parser.unexpected('ROWS');
  }
  if (parser.at('with', 'ties')) throw unsupported('FETCH ... WITH TIES', parser.offset);
  parser.expect('only');
  return count;
}
