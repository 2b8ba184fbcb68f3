import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { parseInto } from './parse-create.ts';
import { parseFrom } from './parse-from.ts';
import { parsePrimary } from './parse-primary.ts';
import { parseNamedWindow } from './parse-window.ts';
import type { Parser } from './parser.ts';
import { queryOf } from './syntax.ts';

type Head = Pick<ast.Select, 'distinct' | 'distinctOn' | 'items' | 'into'> & {
  readonly top?: ast.Expression;
};

/** A SELECT, or DuckDB's `FROM t [SELECT ...]`. With TOP, it is a query with that limit. */
export function parseSelect(parser: Parser): ast.Select | ast.Query {
  const { offset } = parser;
  let from = parser.accept('from') ? parseFrom(parser) : undefined;
  const { top, ...head }: Head = parser.accept('select')
    ? parseHead(parser)
    : { distinct: false, items: [{ kind: 'star', offset }] };
  if (!from && parser.accept('from')) from = parseFrom(parser);
  const where = parser.accept('where') ? parser.expression() : undefined;
  const groupBy = parser.accept('group') ? parseGroupBy(parser) : undefined;
  const having = parser.accept('having') ? parser.expression() : undefined;
  let windows = parseWindows(parser);
  const qualify = parser.accept('qualify') ? parser.expression() : undefined;
  windows ??= parseWindows(parser);
  const clauses = { from, where, groupBy, having, windows, qualify };
  const select: ast.Select = { kind: 'select', ...head, ...clauses, offset };
  return top ? { ...queryOf(select), limit: top } : select;
}

/** `SELECT * FROM from`. */
export function selectAll(from: ast.Table): ast.Query {
  const { offset } = from;
  const items = [{ kind: 'star', offset } as const];
  return queryOf({ kind: 'select', distinct: false, items, from, offset });
}

function parseHead(parser: Parser): Head {
  let top = parseTop(parser);
  const distinctOn = parser.accept('distinct', 'on')
    ? parser.parenthesized(() => parser.expressions())
    : undefined;
  const distinct = !distinctOn && parser.acceptOneOf('distinct', 'all') === 'distinct';
  top ??= parseTop(parser);
  const items = [parseItem(parser)];
  // As in DuckDB, a comma may stand before FROM.
  while (parser.accept(',') && !parser.at('from')) items.push(parseItem(parser));
  const into = parser.accept('into') ? parseInto(parser) : undefined;
  return { top, distinct, distinctOn, items, into };
}

/** `top` is also a fair name for a column. */
function parseTop(parser: Parser): ast.Expression | undefined {
  if (!parser.at('top')) return undefined;
  const { kind } = parser.peek(1);
  if (kind !== 'number' && kind !== 'parameter' && parser.keyword(1) !== '(') return undefined;
  parser.take();
  const count = parsePrimary(parser);
  if (parser.at('percent') && (parser.atName(1) || parser.at('percent', '*', 'from'))) {
    throw unsupported('TOP ... PERCENT', parser.offset);
  }
  parser.refuse('TOP ... WITH TIES', 'with', 'ties');
  return count;
}

function parseItem(parser: Parser): ast.SelectItem {
  if (parser.at('*') || atQualifiedStar(parser)) return parseStar(parser);
  const value = parser.expression();
  const hasAlias = parser.accept('as') || (parser.atName() && !parser.atMinus());
  return { kind: 'value', value, alias: hasAlias ? parser.label() : undefined };
}

function parseStar(parser: Parser): ast.Star {
  const { offset } = parser;
  const written = parser.at('*') ? undefined : parser.objectName();
  const table = written && { ...written.name, schema: written.schema };
  parser.accept('.');
  parser.expect('*');
  const exclude = parseModifier(parser, 'exclude', () => {
    const first = parser.name();
    return parser.accept('.') ? { table: first, name: parser.label() } : { name: first };
  });
  const replace = parseModifier(parser, 'replace', () => {
    const value = parser.expression();
    parser.expect('as');
    return { name: parser.label(), value };
  });
  for (const word of ['rename', 'like', 'ilike', 'similar', 'glob']) {
    parser.refuse(`* ${word.toUpperCase()}`, word);
  }
  if (parser.at('except', '(') && parser.atName(2) && parser.keyword(3) !== '(') {
    throw syntaxError('EXCEPT needs a query', parser.offset, 'Write * EXCLUDE (column).');
  }
  return { kind: 'star', table, exclude, replace, offset };
}

/** One item needs no parentheses. */
function parseModifier<Item>(parser: Parser, word: string, item: () => Item): Item[] | undefined {
  if (!parser.accept(word)) return undefined;
  return parser.at('(') ? parser.parenthesizedList(item) : [item()];
}

function atQualifiedStar(parser: Parser): boolean {
  if (!parser.atName()) return false;
  for (const dot of [1, 3, 5]) {
    if (parser.keyword(dot) !== '.') break;
    if (parser.keyword(dot + 1) === '*') return true;
  }
  return false;
}

function parseWindows(parser: Parser): ast.NamedWindow[] | undefined {
  return parser.accept('window') ? parser.commaList(() => parseNamedWindow(parser)) : undefined;
}

function parseGroupBy(parser: Parser): ast.GroupItem[] | 'all' {
  parser.expect('by');
  if (parser.accept('all')) return 'all';
  parser.refuse('GROUP BY DISTINCT', 'distinct');
  const items = parser.commaList(() => parseGroupItem(parser));
  if (parser.at('with', 'rollup')) {
    throw unsupported('WITH ROLLUP', parser.offset, 'Write GROUP BY ROLLUP (a, b).');
  }
  return items;
}

function parseGroupItem(parser: Parser): ast.GroupItem {
  const { offset } = parser;
  if (parser.accept('(', ')')) return { kind: 'row', items: [], offset };
  const kind = parser.keyword(1) === '(' ? parser.acceptOneOf('rollup', 'cube') : undefined;
  if (kind) return { kind, items: parser.parenthesized(() => parser.expressions()), offset };
  if (!parser.accept('grouping', 'sets')) return parser.expression();
  parser.depth.enter(offset);
  const items = parser.parenthesizedList(() => parseGroupItem(parser));
  parser.depth.leave();
  return { kind: 'groupingSets', items, offset };
}
