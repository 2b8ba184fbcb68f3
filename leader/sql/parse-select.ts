import type { Expression, Query, Select, SelectItem, Table } from './ast.ts';
import { unsupported } from './errors.ts';
import { parseInto } from './parse-create.ts';
import { parseFrom } from './parse-from.ts';
import type { Parser } from './parser.ts';

/** A SELECT, or DuckDB's `FROM t [SELECT ...]`. */
export function parseSelect(parser: Parser): Select {
  const { offset } = parser;
  let from = parser.accept('from') ? parseFrom(parser) : undefined;
  let distinct = false;
  let items: SelectItem[] = [{ kind: 'star', offset }];
  let into: Select['into'];
  if (parser.accept('select')) {
    parser.refuse('DISTINCT ON', 'distinct', 'on');
    distinct = parser.acceptOneOf('distinct', 'all') === 'distinct';
    items = parseItems(parser);
    if (parser.accept('into')) into = parseInto(parser);
  }
  if (!from && parser.accept('from')) from = parseFrom(parser);
  const where = parser.accept('where') ? parser.expression() : undefined;
  const groupBy = parser.accept('group') ? parseGroupBy(parser) : undefined;
  const having = parser.accept('having') ? parser.expression() : undefined;
  parser.refuse('the WINDOW clause', 'window');
  parser.refuse('QUALIFY', 'qualify');
  return { kind: 'select', distinct, items, into, from, where, groupBy, having, offset };
}

/** `SELECT * FROM from`. */
export function selectAll(from: Table): Query {
  const { offset } = from;
  const items = [{ kind: 'star', offset } as const];
  const body: Select = { kind: 'select', distinct: false, items, from, offset };
  return { kind: 'query', commonTables: [], body, orderBy: [], offset };
}

function parseItems(parser: Parser): SelectItem[] {
  if (parser.at('top') && parser.peek(1).kind === 'number') {
    throw unsupported('SELECT TOP', parser.offset, 'Use LIMIT.');
  }
  const items = [parseItem(parser)];
  // As in DuckDB, a comma may stand before FROM.
  while (parser.accept(',') && !parser.at('from')) items.push(parseItem(parser));
  return items;
}

function parseItem(parser: Parser): SelectItem {
  const { offset } = parser;
  const qualified = atQualifiedStar(parser);
  if (qualified || parser.at('*')) {
    const written = qualified ? parser.objectName() : undefined;
    const table = written && { ...written.name, schema: written.schema };
    parser.accept('.');
    parser.expect('*');
    parser.refuse('* EXCLUDE', 'exclude');
    parser.refuse('* REPLACE', 'replace');
    return { kind: 'star', table, offset };
  }
  const value = parser.expression();
  const alias = parser.accept('as') || parser.atName() ? parser.label() : undefined;
  return { kind: 'value', value, alias };
}

function atQualifiedStar(parser: Parser): boolean {
  if (!parser.atName()) return false;
  for (const dot of [1, 3, 5]) {
    if (parser.keyword(dot) !== '.') break;
    if (parser.keyword(dot + 1) === '*') return true;
  }
  return false;
}

function parseGroupBy(parser: Parser): Expression[] | 'all' {
  parser.expect('by');
  if (parser.accept('all')) return 'all';
  if (parser.accept('(', ')')) return [];
  return parser.commaList(() => {
    parser.refuse('ROLLUP', 'rollup', '(');
    parser.refuse('CUBE', 'cube', '(');
    parser.refuse('GROUPING SETS', 'grouping', 'sets');
    return parser.expression();
  });
}
