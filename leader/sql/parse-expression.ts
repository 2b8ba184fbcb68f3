import { SYSTEM_SCHEMA } from '../catalog/objects.ts';
import type { ComparisonOperator, Expression } from './ast.ts';
import { unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import { parseCollation } from './parse-collation.ts';
import {
  nullTest,
  parseBetween,
  parseComparison,
  parseIn,
  parseIs,
  parseLike,
  parseSimilar,
} from './parse-predicate.ts';
import { parsePrimary } from './parse-primary.ts';
import { parseCastType } from './parse-type.ts';
import type { Parser } from './parser.ts';
import { Precedence, precedenceAhead } from './precedence.ts';
import { call, negateIf } from './syntax.ts';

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

/** The binder looks these up by their spelling. */
const OPERATORS = wordSet('+ - * / % ^ || -> ->> #> #>> & | # << >> ~ ~* !~ !~* @> <@ &&');

const SYNONYMS = new Map([
  ['**', { name: '^', negated: false }],
  ['~~', { name: 'like', negated: false }],
  ['~~*', { name: 'ilike', negated: false }],
  ['!~~', { name: 'like', negated: true }],
  ['!~~*', { name: 'ilike', negated: true }],
]);

const PREFIX_FUNCTIONS = new Map([
  ['@', 'abs'],
  ['|/', 'sqrt'],
  ['||/', 'cbrt'],
]);

/** A Pratt parser: an operand, then every operator that binds more tightly than `floor`. */
export function parseExpression(parser: Parser, floor: number): Expression {
  let left = parsePrefix(parser);
  for (;;) {
    const precedence = precedenceAhead(parser);
    if (precedence <= floor) return left;
    parser.depth.sink(parser.offset);
    left = parseInfix(parser, left, precedence);
  }
}

function parsePrefix(parser: Parser): Expression {
  const { offset } = parser;
  if (parser.accept('not')) {
    return { kind: 'not', value: parser.expression(Precedence.not), offset };
  }
  if (parser.accept('~')) {
    return { kind: 'operator', name: '~', args: [parser.expression(Precedence.other)], offset };
  }
  const name = PREFIX_FUNCTIONS.get(parser.keyword());
  if (name) {
    parser.take();
    return call(name, [parser.expression(Precedence.other)], offset);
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
  const text = parser.accept('operator') ? parseQualifiedOperator(parser) : parser.take().text;
  if (text === 'and' || text === 'or') {
    const args = [left];
    do args.push(parser.expression(precedence));
    while (parser.accept(text));
    return { kind: text, args, offset };
  }
  const synonym = SYNONYMS.get(text);
  if (synonym || OPERATORS.has(text)) {
    for (const word of ['any', 'some', 'all']) parser.refuse(`${text} ${word.toUpperCase()}`, word);
    const args = [left, parser.expression(precedence)];
    const operator = { kind: 'operator', name: synonym?.name ?? text, args, offset } as const;
    return negateIf(synonym?.negated ?? false, operator);
  }
  const comparison = COMPARISONS.get(text);
  if (comparison) return parseComparison(parser, left, comparison, offset);

  switch (text) {
    case '::':
      return { kind: 'cast', value: left, target: parseCastType(parser), offset };
    case 'is':
      return parseIs(parser, left, offset);
    case 'isnull':
    case 'notnull':
      return nullTest(left, text === 'notnull', offset);
    case 'between':
      return negateIf(negated, parseBetween(parser, left, offset));
    case 'in':
      return negateIf(negated, parseIn(parser, left, offset));
    case 'like':
    case 'ilike':
      return parseLike(parser, left, { name: text, negated }, offset);
    case 'similar':
      return negateIf(negated, parseSimilar(parser, left, offset));
    case 'at':
      parser.accept('time', 'zone');
      return call('timezone', [parser.expression(precedence), left], offset);
    case 'collate':
      parseCollation(parser);
      return left;
    case '^@':
      return call('starts_with', [left, parser.expression(precedence)], offset);
    case '[':
      return parseSubscript(parser, left, offset);
    case '.':
      return parseField(parser, left);
    default:
      throw unsupported(`the operator ${text.toUpperCase()}`, offset);
  }
}

/** What follows OPERATOR. */
function parseQualifiedOperator(parser: Parser): string {
  return parser.parenthesized(() => {
    parser.accept(SYSTEM_SCHEMA, '.');
    const text = parser.keyword();
    if (OPERATORS.has(text) || SYNONYMS.has(text) || COMPARISONS.has(text))
      return parser.take().text;
    throw parser.unexpected('an operator');
  });
}

function parseSubscript(parser: Parser, value: Expression, offset: number): Expression {
  const end = (text: string): Expression => ({ kind: 'number', text, offset });
  parser.refuse('a slice with a step', '::');
  const key = parser.at(':') ? end('1') : parser.expression();
  if (!parser.accept(':')) {
    parser.expect(']');
    return { kind: 'operator', name: '[]', args: [value, key], offset };
  }
  const last = parser.at(']') ? end('-1') : parser.expression();
  parser.refuse('a slice with a step', ':');
  parser.expect(']');
  return call('list_slice', [value, key, last], offset);
}

function parseField(parser: Parser, value: Expression): Expression {
  parser.refuse('struct.*', '*');
  const name = parser.label();
  parser.refuse('a function after a dot', '(');
  return { kind: 'field', value, name, offset: name.offset };
}
