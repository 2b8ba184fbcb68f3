import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { MAX_COMMON_TABLES, SET_OPERATION_LEVELS, tooLarge } from './limits.ts';
import { parseLimits, parseOrderBy } from './parse-order.ts';
import { parseSelect, selectAll } from './parse-select.ts';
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
  const isBare = !first && !parser.at('(');
  const whole = parseUnion(parser, first ?? parseArm(parser));
  const orderBy = parser.accept('order') ? parseOrderBy(parser) : [];
  const { limit, skip } = parseLimits(parser);
  parser.refuse('row locking (FOR UPDATE, FOR SHARE)', 'for');

  // The TOP of a lone SELECT applies after the ORDER BY.
  const top = isBare && whole.kind === 'query' ? whole.limit : undefined;
  if (top && limit) throw syntaxError('a query cannot have both TOP and LIMIT', limit.offset);
  const body = unwrap(top && whole.kind === 'query' ? whole.body : whole);
  const commonTables = withMentions(parser, definitions);
  return { kind: 'query', commonTables, body, orderBy, limit: top ?? limit, skip, offset };
}

/** Once all that can see the definitions has been read. */
export function withMentions(
  parser: Parser,
  definitions: readonly Definition[],
): ast.CommonTable[] {
  return definitions.map(({ referencesBefore, ...table }) => ({
    ...table,
    mentions: parser.references.slice(referencesBefore).filter((each) => isNamed(each, table.name))
      .length,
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
  const recursive = parser.accept('recursive');
  const { offset, references } = parser;
  const start = references.length;
  let count = 0;
  return parser.commaList(() => {
    if (++count > MAX_COMMON_TABLES)
      throw tooLarge('tables in one WITH', MAX_COMMON_TABLES, offset);
    const before = references.length;
    const table = parseDefinition(parser);
    if (!recursive) return table;
    const isItself = (each: ast.TableReference) => isNamed(each, table.name) && !each.schema;
    const early = references.slice(start, before).find(isItself);
    if (early) {
      const hint = `Define "${table.name.text}" first.`;
      throw unsupported('reading a later table of WITH RECURSIVE', early.offset, hint);
    }
    return references.slice(before).some(isItself) ? { ...table, recursive } : table;
  });
}

function parseDefinition(parser: Parser): Definition {
  const name = parser.name();
  const columns = parser.columnNames();
  parser.refuse('USING KEY', 'using', 'key');
  parser.expect('as');
  // Only a hint: the number of uses decides.
  if (!parser.accept('materialized')) parser.accept('not', 'materialized');
  const query = parser.parenthesized(() => parser.query());
  parser.refuse('the SEARCH clause', 'search');
  parser.refuse('the CYCLE clause', 'cycle');
  return { name, columns, query, referencesBefore: parser.references.length };
}

function isNamed(table: ast.TableReference, name: ast.Name): table is ast.NamedTable {
  return table.kind === 'named' && table.name.text.toLowerCase() === name.text.toLowerCase();
}

/** UNION and EXCEPT, which associate to the left. */
function parseUnion(parser: Parser, first: ast.QueryBody): ast.QueryBody {
  let left = parseIntersect(parser, first);
  for (;;) {
    const { offset } = parser;
    if (parser.at('union')) {
      left = parseUnionChain(parser, left);
    } else if (parser.at('except') || parser.atMinus()) {
      const all = parseSetOperator(parser);
      const right = parseIntersect(parser, parseArm(parser));
      left = { kind: 'except', all, left: unwrap(left), right: unwrap(right), offset };
    } else {
      return left;
    }
    parser.depth.sink(offset, SET_OPERATION_LEVELS);
  }
}

function parseUnionChain(parser: Parser, first: ast.QueryBody): ast.Union {
  const { offset } = parser;
  const arms = [first];
  let distinctArms = 0;
  while (parser.at('union')) {
    if (!parseSetOperator(parser)) distinctArms = arms.length + 1;
    parser.depth.enter(offset, 0);
    arms.push(parseIntersect(parser, parseArm(parser)));
    parser.depth.leave(0);
  }
  return { kind: 'union', arms: arms.map(unwrap), distinctArms, offset };
}

function parseIntersect(parser: Parser, first: ast.QueryBody): ast.QueryBody {
  let left = first;
  while (parser.at('intersect')) {
    const { offset } = parser;
    parser.depth.sink(offset, SET_OPERATION_LEVELS);
    const all = parseSetOperator(parser);
    left = { kind: 'intersect', all, left: unwrap(left), right: unwrap(parseArm(parser)), offset };
  }
  return left;
}

/** Whether it keeps duplicates. */
function parseSetOperator(parser: Parser): boolean {
  const { text } = parser.take();
  const all = parser.acceptOneOf('all', 'distinct') === 'all';
  parser.refuse(`${text.toUpperCase()} BY NAME`, 'by', 'name');
  parser.refuse('CORRESPONDING', 'corresponding');
  return all;
}

function parseArm(parser: Parser): ast.QueryBody {
  const { offset } = parser;
  if (parser.at('select') || parser.at('from')) return parseSelect(parser);
  if (parser.at('(')) return parser.parenthesized(() => parser.query());
  if (parser.accept('values')) {
    const rows = parser.commaList(() => parser.parenthesized(() => parser.expressions()));
    return { kind: 'values', rows, offset };
  }
  if (parser.accept('table')) {
    const table = { kind: 'named', ...parser.objectName() } as const;
    parser.references.push(table);
    return selectAll(table).body;
  }
  if (parser.atDml()) throw unsupported(`${parser.keyword().toUpperCase()} inside a query`, offset);
  parser.refuse('EXECUTE inside another statement', 'execute');
  parser.refuseOtherStatements();
  throw parser.unexpected('SELECT');
}
