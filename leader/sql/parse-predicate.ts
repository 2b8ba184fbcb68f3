// Each function begins after the operator's first word.

import { isArraySubquery } from './array-subquery.ts';
import type { ComparisonOperator, Expression } from './ast.ts';
import { unsupported } from './errors.ts';
import { parsePrimary } from './parse-primary.ts';
import type { Parser } from './parser.ts';
import { Precedence, precedenceAhead } from './precedence.ts';
import { call, negateIf } from './syntax.ts';

const UNSUPPORTED_TESTS = ['json', 'document', 'normalized', 'of'];

/** The last operand of an operator that does not associate: `a < b < c` means nothing. */
function parseLastOperand(parser: Parser, precedence: number): Expression {
  const operand = parser.expression(precedence);
  if (precedenceAhead(parser) === precedence) {
    throw parser.unexpected('AND, OR or parentheses between two comparisons');
  }
  return operand;
}

/** ANY, SOME or ALL and what it ranges over, if they are there. */
function parseQuantifier(parser: Parser) {
  const word = parser.acceptOneOf('any', 'some', 'all');
  if (!word) return undefined;
  if (!parser.at('(')) throw parser.unexpected('a subquery or a list in parentheses');
  return { quantifier: word === 'all' ? 'all' : 'any', over: parsePrimary(parser) } as const;
}

export function parseComparison(
  parser: Parser,
  value: Expression,
  op: ComparisonOperator,
  offset: number,
): Expression {
  const quantified = parseQuantifier(parser);
  if (!quantified) {
    const right = parseLastOperand(parser, Precedence.comparison);
    return { kind: 'compare', op, left: value, right, offset };
  }
  const { quantifier, over } = quantified;
  return over.kind === 'subquery' && !isArraySubquery(over.query)
    ? { kind: 'quantified', op, quantifier, value, query: over.query, offset }
    : { kind: 'quantifiedList', op, quantifier, value, list: over, offset };
}

export function parseIs(parser: Parser, value: Expression, offset: number): Expression {
  const negated = parser.accept('not');
  if (parser.accept('distinct')) {
    parser.expect('from');
    const right = parseLastOperand(parser, Precedence.is);
    const op = negated ? 'notDistinct' : 'distinct';
    return { kind: 'compare', op, left: value, right, offset };
  }
  for (const word of UNSUPPORTED_TESTS) parser.refuse(`IS ${word.toUpperCase()}`, word);
  const test = parser.acceptOneOf('null', 'true', 'false', 'unknown');
  if (!test) throw parser.unexpected('NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM');
  if (test === 'null') return nullTest(value, negated, offset);
  return negateIf(negated, { kind: 'is', value, test, offset });
}

/** A row IS NOT NULL if none of its items is, which is not the opposite of IS NULL. */
export function nullTest(value: Expression, negated: boolean, offset: number): Expression {
  const test = (value: Expression) =>
    negateIf(negated, { kind: 'is', value, test: 'null', offset });
  const isSplit = negated && value.kind === 'row' && value.items.length > 0;
  return isSplit ? { kind: 'and', args: value.items.map(test), offset } : test(value);
}

export function parseBetween(parser: Parser, value: Expression, offset: number): Expression {
  const symmetric = parser.accept('symmetric');
  if (!symmetric && parser.keyword(1) !== 'and') parser.accept('asymmetric');
  const low = parser.expression(Precedence.not);
  parser.expect('and');
  const high = parseLastOperand(parser, Precedence.membership);
  const between = { kind: 'between', value, low, high, offset } as const;
  if (!symmetric) return between;
  return { kind: 'or', args: [between, { ...between, low: high, high: low }], offset };
}

export function parseIn(parser: Parser, value: Expression, offset: number): Expression {
  if (parser.at('[') || parser.at('array')) {
    return {
      kind: 'quantifiedList',
      op: '=',
      quantifier: 'any',
      value,
      list: parsePrimary(parser),
      offset,
    };
  }
  return parser.parenthesized((): Expression => {
    const items = parser.atQuery() ? [] : parser.expressions();
    const [only] = items.length === 1 ? items : [];
    const first =
      only?.kind === 'subquery' && !isArraySubquery(only.query) ? only.query : undefined;
    if (items.length > 0 && !first) return { kind: 'in', value, items, offset };
    const query = parser.query(first);
    return { kind: 'quantified', op: '=', quantifier: 'any', value, query, offset };
  });
}

/** A negated match with ANY or ALL negates each match, not their sum. */
export function parseLike(
  parser: Parser,
  value: Expression,
  { name, negated }: { readonly name: string; readonly negated: boolean },
  offset: number,
): Expression {
  const match = (pattern: readonly Expression[]) =>
    negateIf(negated, { kind: 'operator', name, args: [value, ...pattern], offset });
  const quantified = parseQuantifier(parser);
  if (!quantified) return match(parsePattern(parser));
  const { quantifier, over } = quantified;
  if ((over.kind !== 'list' && over.kind !== 'row') || over.items.length === 0) {
    const feature = `${name} ${quantifier}`.toUpperCase();
    throw unsupported(`${feature} over anything but ARRAY[pattern, ...]`, over.offset);
  }
  const args = over.items.map((pattern) => match([pattern]));
  return { kind: quantifier === 'any' ? 'or' : 'and', args, offset };
}

export function parseSimilar(parser: Parser, value: Expression, offset: number): Expression {
  if (!parser.accept('to')) throw unsupported('SIMILAR without TO, as in SUBSTRING,', offset);
  return call('similar_to', [value, ...parsePattern(parser)], offset);
}

/** With its escape character, if it has one. */
function parsePattern(parser: Parser): Expression[] {
  const parts = [parseLastOperand(parser, Precedence.membership)];
  if (parser.accept('escape')) parts.push(parseLastOperand(parser, Precedence.membership));
  return parts;
}
