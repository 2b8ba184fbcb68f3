import { INTERVAL } from '../../shared/types/sql-type.ts';
import { arraySubquery } from './array-subquery.ts';
import type { Expression, ExpressionOf } from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { INTERVAL_UNITS, RARE_UNITS, UNSUPPORTED_VALUES } from './keywords.ts';
import { acceptFunctionSchema, parseCall } from './parse-call.ts';
import { atTypedLiteral, parseCastType, parseType } from './parse-type.ts';
import type { Parser } from './parser.ts';
import { call } from './syntax.ts';

const PLAIN_NUMBER = /^\s*[+-]?\d+(\.\d+)?\s*$/;

/** What looks like a call, but is none. Each begins at its parenthesis. */
const CONSTRUCTS = new Map<string, (parser: Parser, offset: number) => Expression>([
  ['convert', parseConvert],
  ['exists', parseExists],
  ['row', (parser, offset) => parseOverlaps(parser, parseRow(parser, offset))],
  ['struct_pack', parseStructPack],
  ['try_cast', (parser, offset) => ({ ...parseCast(parser, offset), lenient: true })],
]);

export function parsePrimary(parser: Parser): Expression {
  const { kind, offset } = parser.peek();
  if (kind === 'number' || kind === 'string') return { kind, text: parser.take().text, offset };
  if (kind === 'parameter') return parser.parameter();

  switch (parser.keyword()) {
    case '(':
      return parseOverlaps(
        parser,
        parser.parenthesized(() => parseParenthesized(parser, offset)),
      );
    case '[':
    case 'array':
      return parseList(parser, offset);
    case '{':
      return parseStruct(parser, offset);
    case 'null':
      parser.take();
      return { kind: 'null', offset };
    case 'true':
    case 'false':
      return { kind: 'boolean', value: parser.take().text === 'true', offset };
    case 'case':
      return parseCase(parser, offset);
    case 'cast':
      parser.take();
      return parseCast(parser, offset);
    default:
      return parseNamed(parser, offset);
  }
}

/** What begins with a name: a column, a call or a typed literal. */
function parseNamed(parser: Parser, offset: number): Expression {
  const word = parser.keyword();
  const isCall = parser.keyword(1) === '(';
  if (isCall && (word === 'left' || word === 'right')) return parseCall(parser);
  if (!parser.atName()) throw parser.unexpected('an expression');

  const construct = isCall ? CONSTRUCTS.get(word) : undefined;
  if (construct) return construct(parser, parser.take().offset);
  if (word === 'approximate' && parser.atName(1) && parser.keyword(2) === '(') {
    // The exact result is a fair approximation.
    parser.take();
    return parseCall(parser);
  }
  if (word === 'interval' && atIntervalAmount(parser)) return parseInterval(parser, offset);
  if (atTypedLiteral(parser)) {
    const target = parseCastType(parser);
    if (parser.peek().kind !== 'string') throw parser.unexpected('a quoted value');
    return { kind: 'cast', value: parsePrimary(parser), target, offset };
  }
  if (isCall) return parseCall(parser);
  if (acceptFunctionSchema(parser)) return parseCall(parser);
  parser.refuse('COLLATION FOR', 'collation', 'for', '(');
  if (parser.at('map', '{')) return parseMap(parser, parser.take().offset);
  if (UNSUPPORTED_VALUES.has(word)) throw unsupported(word.toUpperCase(), offset);
  const name = parser.name();
  if (!parser.accept('.')) return { kind: 'column', name, offset };
  parser.refuse('table.* inside an expression', '*');
  const column = parser.label();
  parser.refuse('the outer join marker (+)', '(', '+', ')');
  parser.refuse('a function in a schema', '(');
  return { kind: 'column', table: name, name: column, offset };
}

function parseParenthesized(parser: Parser, offset: number): Expression {
  if (parser.atQuery()) return { kind: 'subquery', query: parser.query(), offset };
  const inner = parser.expression();
  if (inner.kind === 'subquery' && parser.atQueryContinuation()) {
    return { kind: 'subquery', query: parser.query(inner.query), offset };
  }
  if (!parser.accept(',')) return inner;
  return { kind: 'row', items: [inner, ...parser.expressions()], offset };
}

function parseRow(parser: Parser, offset: number): Expression {
  const items = parser.accept('(', ')') ? [] : parser.parenthesized(() => parser.expressions());
  return { kind: 'row', items, offset };
}

/** `left`, or `left OVERLAPS (start, end)`. */
function parseOverlaps(parser: Parser, left: Expression): Expression {
  if (left.kind !== 'row' || !parser.at('overlaps')) return left;
  const { offset } = parser.take();
  parser.accept('row');
  const right = parser.parenthesized(() => parser.expressions());
  if (left.items.length !== 2 || right.length !== 2) {
    throw syntaxError('each side of OVERLAPS must have two values', offset);
  }
  return call('overlaps', [...left.items, ...right], offset);
}

function parseExists(parser: Parser, offset: number): Expression {
  return { kind: 'exists', query: parser.parenthesized(() => parser.query()), offset };
}

function parseList(parser: Parser, offset: number): Expression {
  if (parser.accept('array') && parser.at('(')) return parseArrayCall(parser, offset);
  parser.expect('[');
  const items = parser.at(']') ? [] : [parser.expression()];
  while (parser.accept(',') && !parser.at(']')) items.push(parser.expression());
  parser.refuse('a list comprehension', 'for');
  parser.expect(']');
  return { kind: 'list', items, offset };
}

/** PostgreSQL's ARRAY(query), or Redshift's ARRAY(a, b). */
function parseArrayCall(parser: Parser, offset: number): Expression {
  if (parser.accept('(', ')')) return { kind: 'list', items: [], offset };
  const inner = parser.parenthesized(() => parseParenthesized(parser, offset));
  if (inner.kind === 'subquery') return arraySubquery(inner.query, offset);
  const isSeveral = inner.kind === 'row' && inner.offset === offset;
  return { kind: 'list', items: isSeveral ? inner.items : [inner], offset };
}

function parseMap(parser: Parser, offset: number): Expression {
  const entry = () => {
    const key = parser.expression();
    parser.expect(':');
    return [key, parser.expression()];
  };
  parser.expect('{');
  const entries = parser.at('}') ? [] : parser.commaList(entry);
  parser.expect('}');
  const side = (at: number): Expression => ({
    kind: 'list',
    items: entries.map((each) => each[at]),
    offset,
  });
  return call('map', [side(0), side(1)], offset);
}

/** A column alone gives a field of its own name. */
function parseStructPack(parser: Parser, offset: number): Expression {
  const field = () => {
    if (parser.keyword(1) === ':=' || parser.keyword(1) === '=>') {
      const name = parser.label();
      parser.take();
      return { name, value: parser.expression() };
    }
    const value = parser.expression();
    if (value.kind === 'column') return { name: value.name, value };
    throw syntaxError('a field needs a name', value.offset, 'Write name := value.');
  };
  return { kind: 'struct', fields: parser.parenthesizedList(field), offset };
}

function parseStruct(parser: Parser, offset: number): Expression {
  parser.expect('{');
  const fields = parser.commaList(() => {
    const { text, offset } = parser.peek().kind === 'string' ? parser.take() : parser.label();
    parser.expect(':');
    return { name: { text, offset }, value: parser.expression() };
  });
  parser.expect('}');
  return { kind: 'struct', fields, offset };
}

function parseCase(parser: Parser, offset: number): Expression {
  parser.expect('case');
  const operand = parser.at('when') ? undefined : parser.expression();
  const branches = [];
  do {
    parser.expect('when');
    const when = parser.expression();
    parser.expect('then');
    branches.push({ when, result: parser.expression() });
  } while (parser.at('when'));
  const otherwise = parser.accept('else') ? parser.expression() : undefined;
  parser.expect('end');
  return { kind: 'case', operand, branches, otherwise, offset };
}

/** Redshift's CONVERT(type, value). */
function parseConvert(parser: Parser, offset: number): Expression {
  return parser.parenthesized(() => {
    const target = parseType(parser);
    parser.expect(',');
    return { kind: 'cast', value: parser.expression(), target, offset };
  });
}

function parseCast(parser: Parser, offset: number): ExpressionOf<'cast'> {
  return parser.parenthesized(() => {
    const value = parser.expression();
    parser.expect('as');
    return { kind: 'cast', value, target: parseCastType(parser), offset };
  });
}

/** `interval` is also a fair name for a column. */
function atIntervalAmount(parser: Parser): boolean {
  const { kind } = parser.peek(1);
  return (
    kind === 'string' || kind === 'number' || kind === 'parameter' || parser.keyword(1) === '('
  );
}

/** INTERVAL '1 year', INTERVAL '90' DAY, INTERVAL 3 MONTH or INTERVAL (n) DAY. */
function parseInterval(parser: Parser, offset: number): Expression {
  const interval = (text: string): Expression => {
    const value = { kind: 'string', text, offset } as const;
    return { kind: 'cast', value, target: { type: INTERVAL }, offset };
  };
  parser.expect('interval');
  const amount = parsePrimary(parser);
  // After a whole interval, one of the rarer units is an alias.
  const isBare = amount.kind !== 'string' || PLAIN_NUMBER.test(amount.text);
  if (!INTERVAL_UNITS.has(parser.keyword()) && !(isBare && RARE_UNITS.has(parser.keyword()))) {
    if (amount.kind === 'string') return interval(amount.text);
    throw parser.unexpected('a unit, such as DAY');
  }
  const unit = parser.take().text;
  // The standard's leading precision, as in DAY (3), changes no value.
  if (parser.at('(') && parser.peek(1).kind === 'number') parser.parenthesized(() => parser.take());
  parser.refuse('an interval with a range of fields, such as DAY TO SECOND,', 'to');
  if (amount.kind !== 'string' && amount.kind !== 'number') {
    return { kind: 'operator', name: '*', args: [interval(`1 ${unit}`), amount], offset };
  }
  if (!PLAIN_NUMBER.test(amount.text)) {
    throw unsupported('a unit after an interval that is not a plain number', offset);
  }
  // The unit is also the finest field that is kept.
  const kept = unit.includes('second') ? amount.text : amount.text.replace(/\.\d+/, '');
  return interval(`${kept} ${unit}`);
}
