import type * as ast from './ast.ts';
import { unsupported } from './errors.ts';
import { acceptFunctionSchema } from './parse-call.ts';
import type { Parser } from './parser.ts';

export function parseFrom(parser: Parser): ast.Table {
  parser.depth.enter(parser.offset, 0);
  let left = parseJoins(parser, parseTable(parser));
  while (parser.at(',')) {
    const { offset } = parser.take();
    parser.depth.sink(offset);
    const right = parseJoins(parser, parseTable(parser));
    left = { kind: 'join', type: 'inner', left, right, condition: { kind: 'cross' }, offset };
  }
  parser.depth.leave(0);
  return left;
}

function parseJoins(parser: Parser, first: ast.Table): ast.Table {
  parser.depth.enter(parser.offset);
  let left = first;
  for (let join = parseJoin(parser, left); join; join = parseJoin(parser, left)) left = join;
  parser.depth.leave();
  return left;
}

function parseJoin(parser: Parser, left: ast.Table): ast.Join | undefined {
  const { offset } = parser;
  parser.refuse('ASOF JOIN', 'asof');
  parser.refuse('POSITIONAL JOIN', 'positional');
  const kind = parser.acceptOneOf('cross', 'natural');
  const type = kind === 'cross' ? undefined : parseJoinType(parser);
  if (!kind && !type && !parser.at('join')) return undefined;
  parser.expect('join');
  parser.depth.sink(offset);

  const table = parseTable(parser);
  // In `a JOIN b JOIN c ON x ON y`, the joins before this one's condition are its right side.
  const right = kind ? table : parseJoins(parser, table);
  const condition = kind ? { kind } : parseCondition(parser);
  return { kind: 'join', type: type ?? 'inner', left, right, condition, offset };
}

function parseJoinType(parser: Parser): ast.Join['type'] | undefined {
  const outer = parser.acceptOneOf('left', 'right', 'full');
  if (outer) parser.accept('outer');
  return outer ?? parser.acceptOneOf('inner', 'semi', 'anti');
}

function parseCondition(parser: Parser): ast.JoinCondition {
  if (parser.accept('on')) return { kind: 'on', predicate: parser.expression() };
  if (!parser.accept('using')) throw parser.unexpected('ON or USING');
  if (!parser.at('(')) throw parser.unexpected('"("');
  return { kind: 'using', columns: parser.columnNames() };
}

function parseTable(parser: Parser): ast.Table {
  const lateral = parser.accept('lateral');
  const table = parser.at('(') ? parseParenthesized(parser, lateral) : parseReference(parser);
  parser.refuse('TABLESAMPLE', 'tablesample');
  parser.refuse('USING SAMPLE', 'using', 'sample');
  return table;
}

function parseParenthesized(parser: Parser, lateral: boolean): ast.Table {
  const { offset } = parser;
  parser.depth.enter(offset);
  const table = parser.parenthesized((): ast.Table => {
    if (parser.atQuery()) return { kind: 'derived', query: parser.query(), lateral, offset };
    if (parser.atName(1) && parser.keyword(2) === ')') {
      parser.refuse('DESCRIBE inside a query', 'describe');
      parser.refuseOtherStatements();
    }
    const first = parseTable(parser);
    if (first.kind !== 'derived' || first.alias) return parseJoins(parser, first);
    if (parser.atQueryContinuation() || parser.at(')')) {
      return { kind: 'derived', query: parser.query(first.query), lateral, offset };
    }
    return parseJoins(parser, first);
  });
  if (table.kind !== 'derived' && table.kind !== 'join') {
    throw unsupported('a lone table in parentheses', offset);
  }
  parser.depth.leave();
  return { ...table, alias: parseAlias(parser) ?? table.alias };
}

function parseReference(parser: Parser): ast.TableReference {
  const { kind, offset } = parser.peek();
  let table: ast.TableReference;
  if (kind === 'string') {
    table = { kind: 'file', path: parser.take().text, alias: parseAlias(parser), offset };
  } else {
    if (!parser.atName()) throw parser.unexpected('a table, a quoted file name or a subquery');
    // No table inherits from another.
    if (parser.at('only') && parser.atName(1)) parser.take();
    acceptFunctionSchema(parser);
    table = parser.keyword(1) === '(' ? parseFunction(parser, parser.name()) : parseNamed(parser);
  }
  parser.references.push(table);
  return table;
}

/** The alias may stand on either side of AT. */
function parseNamed(parser: Parser): ast.NamedTable {
  const name = parser.objectName();
  const alias = parseAlias(parser);
  if (!atMoment(parser)) return { kind: 'named', ...name, alias };
  parser.take();
  const at = parser.parenthesized(() => {
    parser.refuse('AT (VERSION => ...)', 'version');
    parser.expect('timestamp');
    parser.expect('=>');
    return parser.expression();
  });
  return { kind: 'named', ...name, at, alias: alias ?? parseAlias(parser) };
}

function atMoment(parser: Parser): boolean {
  return parser.at('at', '(') && parser.keyword(3) === '=>';
}

function parseFunction(parser: Parser, { text, offset }: ast.Name): ast.TableFunction {
  const args: ast.Expression[] = [];
  const options: { name: ast.Name; value: ast.Expression }[] = [];
  const parseArgument = () => {
    if (parser.atName() && ['=', ':=', '=>'].includes(parser.keyword(1))) {
      const name = parser.name();
      parser.take();
      options.push({ name, value: parser.expression() });
    } else {
      args.push(parser.expression());
    }
  };
  if (!parser.accept('(', ')')) parser.parenthesizedList(parseArgument);
  const name = text.toLowerCase();
  const withOrdinality = parser.accept('with', 'ordinality') || undefined;
  return {
    kind: 'function',
    name,
    args,
    options,
    withOrdinality,
    alias: parseAlias(parser),
    offset,
  };
}

function parseAlias(parser: Parser): ast.Alias | undefined {
  if (!parser.accept('as') && (!parser.atName() || atUnreservedClause(parser))) return undefined;
  return { name: parser.name(), columns: parser.columnNames() };
}

function atUnreservedClause(parser: Parser): boolean {
  const word = parser.keyword();
  if (word === 'tablesample' || word === 'asof' || atMoment(parser) || parser.atMinus())
    return true;
  return ['semi', 'anti', 'positional'].includes(word) && parser.keyword(1) === 'join';
}
