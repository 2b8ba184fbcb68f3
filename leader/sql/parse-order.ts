import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import type { Parser } from './parser.ts';

/** A query's, after ORDER. */
export function parseOrderBy(parser: Parser): ast.OrderItem[] {
  return parser.accept('by', 'all') ? [parseDirection(parser, 'all')] : parseOrderItems(parser);
}

/** A window's or an aggregate's, after ORDER. */
export function parseOrderItems(parser: Parser): ast.OrderItem[] {
  parser.expect('by');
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
export function parseLimits(parser: Parser): Pick<ast.Query, 'limit' | 'skip'> {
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
