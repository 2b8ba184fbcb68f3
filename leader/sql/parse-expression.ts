import type { ComparisonOperator, Expression } from './ast.ts';
import { unsupported } from './errors.ts';
import { parsePrimary } from './parse-primary.ts';
import { parseType } from './parse-type.ts';
import type { Parser } from './parser.ts';
import { INFIX_PRECEDENCE, Precedence } from './precedence.ts';

const COMPARISONS = new Map<string, ComparisonOperator>([
  ['=', '='],
  ['==', '='],
  ['<>', '<>'],
  ['!=', '<>'],
  ['<', '<'],
  ['<=', '<='],
  ['>', '>'],
  ['>=', '>='],
]);

const ARITHMETIC = new Set(['+', '-', '*', '/', '%', '^', '||']);

/** A Pratt parser: an operand, then every operator that binds more tightly than `floor`. */
export function parseExpression(parser: Parser, floor: number): Expression {
  let left = parsePrefix(parser);
  for (;;) {
    const precedence = precedenceAhead(parser);
    if (precedence <= floor) return left;
    left = parseInfix(parser, left, precedence);
  }
}

function precedenceAhead(parser: Parser): number {
  const word = parser.keyword();
  if (word === 'not') {
    const negatable = INFIX_PRECEDENCE.get(parser.keyword(1)) === Precedence.membership;
    return negatable ? Precedence.membership : 0;
  }
  // After a column's DEFAULT, this is the column's.
  if (word === 'collate' && parser.keyword(1) === 'case_sensitive') return 0;
  parser.refuse('AT TIME ZONE', 'at', 'time', 'zone');
  return INFIX_PRECEDENCE.get(word) ?? 0;
}

function parsePrefix(parser: Parser): Expression {
  const { offset } = parser;
  if (parser.accept('not')) {
    return { kind: 'not', value: parser.expression(Precedence.not), offset };
  }
  const sign = parser.acceptOneOf('-', '+');
  if (!sign) return parsePrimary(parser);

  const value = parser.expression(Precedence.sign);
  if (value.kind !== 'number') return { kind: 'operator', name: sign, args: [value], offset };
  if (sign === '+') return value;
  // The sign is part of the literal, so that -2147483648 is an INTEGER.
  const text = value.text.startsWith('-') ? value.text.slice(1) : `-${value.text}`;
  return { kind: 'number', text, offset };
}

function parseInfix(parser: Parser, left: Expression, precedence: number): Expression {
  const { offset } = parser;
  const negated = parser.accept('not');
  const { text } = parser.take();
  if (text === 'and' || text === 'or') {
    const args = [left];
    do args.push(parser.expression(precedence));
    while (parser.accept(text));
    return { kind: text, args, offset };
  }
  if (ARITHMETIC.has(text)) {
    return { kind: 'operator', name: text, args: [left, parser.expression(precedence)], offset };
  }
  const comparison = COMPARISONS.get(text);
  if (comparison) return parseComparison(parser, left, comparison, offset);

  switch (text) {
    case '::':
      return { kind: 'cast', value: left, target: parseType(parser), offset };
    case 'is':
      return parseIs(parser, left, offset);
    case 'isnull':
    case 'notnull':
      return negateIf(text === 'notnull', { kind: 'is', value: left, test: 'null', offset });
    case 'between':
      return negateIf(negated, parseBetween(parser, left, offset));
    case 'in':
      return negateIf(negated, parseIn(parser, left, offset));
    case 'like':
    case 'ilike':
      return negateIf(negated, parseLike(parser, left, text, offset));
    case 'similar':
      throw unsupported('SIMILAR TO', offset);
    case '[':
      return parseSubscript(parser, left, offset);
    case '.':
      return parseField(parser, left);
    default:
      throw unsupported(`the operator ${text.toUpperCase()}`, offset);
  }
}

function parseSubscript(parser: Parser, value: Expression, offset: number): Expression {
  parser.refuse('a slice', ':');
  const key = parser.expression();
  parser.refuse('a slice', ':');
  parser.expect(']');
  return { kind: 'operator', name: '[]', args: [value, key], offset };
}

function parseField(parser: Parser, value: Expression): Expression {
  parser.refuse('struct.*', '*');
  const name = parser.label();
  parser.refuse('a function after a dot', '(');
  return { kind: 'field', value, name, offset: name.offset };
}

function negateIf(negated: boolean, value: Expression): Expression {
  return negated ? { kind: 'not', value, offset: value.offset } : value;
}

/** The last operand of an operator that does not associate: `a < b < c` means nothing. */
function parseLastOperand(parser: Parser, precedence: number): Expression {
  const operand = parser.expression(precedence);
  if (precedenceAhead(parser) === precedence) {
    throw parser.unexpected('AND, OR or parentheses between two comparisons');
  }
  return operand;
}

function parseComparison(
  parser: Parser,
  left: Expression,
  op: ComparisonOperator,
  offset: number,
): Expression {
  const word = parser.acceptOneOf('any', 'some', 'all');
  if (!word) {
    const right = parseLastOperand(parser, Precedence.comparison);
    return { kind: 'compare', op, left, right, offset };
  }
  if (!parser.at('(')) throw parser.unexpected('a subquery');
  const operand = parsePrimary(parser);
  if (operand.kind !== 'subquery') {
    throw unsupported(`${word.toUpperCase()} over an array`, operand.offset);
  }
  const quantifier = word === 'all' ? 'all' : 'any';
  return { kind: 'quantified', op, quantifier, value: left, query: operand.query, offset };
}

function parseIs(parser: Parser, value: Expression, offset: number): Expression {
  const negated = parser.accept('not');
  if (parser.accept('distinct')) {
    parser.expect('from');
    const right = parseLastOperand(parser, Precedence.is);
    return {
      kind: 'compare',
      op: negated ? 'notDistinct' : 'distinct',
      left: value,
      right,
      offset,
    };
  }
  const test = parser.acceptOneOf('null', 'true', 'false', 'unknown');
  if (!test) throw parser.unexpected('NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM');
  return negateIf(negated, { kind: 'is', value, test, offset });
}

function parseBetween(parser: Parser, value: Expression, offset: number): Expression {
  parser.refuse('BETWEEN SYMMETRIC', 'symmetric');
  const low = parser.expression(Precedence.not);
  parser.expect('and');
  const high = parseLastOperand(parser, Precedence.membership);
  return { kind: 'between', value, low, high, offset };
}

function parseIn(parser: Parser, value: Expression, offset: number): Expression {
  return parser.parenthesized((): Expression => {
    const items = parser.atQuery() ? [] : parser.expressions();
    const first = items.length === 1 && items[0].kind === 'subquery' ? items[0].query : undefined;
    if (items.length > 0 && !first) return { kind: 'in', value, items, offset };
    const query = parser.query(first);
    return { kind: 'quantified', op: '=', quantifier: 'any', value, query, offset };
  });
}

function parseLike(parser: Parser, value: Expression, name: string, offset: number): Expression {
  parser.refuse('LIKE ANY', 'any');
  parser.refuse('LIKE ALL', 'all');
  const args = [value, parseLastOperand(parser, Precedence.membership)];
  if (parser.accept('escape')) args.push(parseLastOperand(parser, Precedence.membership));
  return { kind: 'operator', name, args, offset };
}
