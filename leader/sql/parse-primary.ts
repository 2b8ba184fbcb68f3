import { INTERVAL } from '../../shared/types/sql-type.ts';
import { SYSTEM_SCHEMA } from '../catalog/objects.ts';
import type { Expression } from './ast.ts';
import { unsupported } from './errors.ts';
import { INTERVAL_UNITS, UNSUPPORTED_VALUES } from './keywords.ts';
import { parseCall } from './parse-call.ts';
import { atTypedLiteral, parseType } from './parse-type.ts';
import type { Parser } from './parser.ts';

const PLAIN_NUMBER = /^\s*[+-]?\d+(\.\d+)?\s*$/;

export function parsePrimary(parser: Parser): Expression {
  const { kind, offset } = parser.peek();
  if (kind === 'number' || kind === 'string') return { kind, text: parser.take().text, offset };
  if (kind === 'parameter') return parser.parameter();

  switch (parser.keyword()) {
    case '(':
      return parser.parenthesized(() => parseParenthesized(parser, offset));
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

  if (isCall && parser.accept('exists')) {
    return { kind: 'exists', query: parser.parenthesized(() => parser.query()), offset };
  }
  if (word === 'interval' && atIntervalAmount(parser)) return parseInterval(parser, offset);
  if (atTypedLiteral(parser)) {
    const target = parseType(parser);
    if (parser.peek().kind !== 'string') throw parser.unexpected('a quoted value');
    return { kind: 'cast', value: parsePrimary(parser), target, offset };
  }
  if (isCall) return parseCall(parser);
  if (parser.at(SYSTEM_SCHEMA, '.') && parser.keyword(3) === '(') {
    parser.accept(SYSTEM_SCHEMA, '.');
    return parseCall(parser);
  }
  parser.refuse('a map constructor', 'map', '{');
  if (UNSUPPORTED_VALUES.has(word)) throw unsupported(word.toUpperCase(), offset);
  const name = parser.name();
  if (!parser.accept('.')) return { kind: 'column', name, offset };
  parser.refuse('table.* inside an expression', '*');
  const column = parser.label();
  parser.refuse('a function in a schema', '(');
  return { kind: 'column', table: name, name: column, offset };
}

function parseParenthesized(parser: Parser, offset: number): Expression {
  if (parser.atQuery()) return { kind: 'subquery', query: parser.query(), offset };
  const inner = parser.expression();
  if (inner.kind === 'subquery' && parser.atQueryContinuation()) {
    return { kind: 'subquery', query: parser.query(inner.query), offset };
  }
  if (parser.at(',')) throw unsupported('a row value such as (a, b)', offset);
  return inner;
}

function parseList(parser: Parser, offset: number): Expression {
  parser.refuse('ARRAY(subquery)', 'array', '(');
  parser.accept('array');
  parser.expect('[');
  const items = parser.at(']') ? [] : parser.expressions();
  parser.expect(']');
  return { kind: 'list', items, offset };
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

function parseCast(parser: Parser, offset: number): Expression {
  parser.expect('cast');
  return parser.parenthesized(() => {
    const value = parser.expression();
    parser.expect('as');
    return { kind: 'cast', value, target: parseType(parser), offset };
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
  if (!INTERVAL_UNITS.has(parser.keyword())) {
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
