import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import * as types from '../../shared/types/sql-type.ts';
import type { TypeName } from './ast.ts';
import { unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import type { Parser } from './parser.ts';

const SPELLINGS: readonly (readonly [types.SqlType | undefined, string])[] = [
  [types.BOOLEAN, 'boolean bool'],
  [types.SMALLINT, 'smallint int2'],
  [types.INTEGER, 'integer int int4'],
  [types.BIGINT, 'bigint int8'],
  [types.REAL, 'real float4'],
  [types.DOUBLE, 'double float8 float'],
  [undefined, 'decimal numeric dec'],
  [types.VARCHAR, 'varchar text string nvarchar char character nchar bpchar'],
  [types.DATE, 'date'],
  [types.TIMESTAMP, 'timestamp datetime'],
  [types.INTERVAL, 'interval'],
];

const TYPES = new Map(
  SPELLINGS.flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

const UNSUPPORTED_TYPES = wordSet(`
  bit blob bytea geometry hugeint json jsonb map money struct super time timestamptz timetz tinyint
  ubigint uinteger usmallint utinyint uuid varbinary varbyte
`);

const REAL_BITS = 24;

export function atTypedLiteral(parser: Parser): boolean {
  const word = parser.keyword();
  if (!TYPES.has(word) && !UNSUPPORTED_TYPES.has(word)) return false;
  const next = parser.keyword(1);
  if (next === 'with' || next === 'without') return parser.keyword(2) === 'time';
  if (next === '(') return TYPES.has(word) && TYPES.get(word) === undefined;
  return parser.peek(1).kind === 'string' || parser.at('double', 'precision');
}

export function parseType(parser: Parser): TypeName {
  const { text: name, offset } = parser.label();
  if (UNSUPPORTED_TYPES.has(name)) throw unsupported(`the type ${name.toUpperCase()}`, offset);
  if (!TYPES.has(name)) {
    const hint = didYouMean(name, TYPES.keys());
    throw new ShoalError('undefinedObject', `type "${name}" does not exist`, { offset, hint });
  }
  if (name === 'double') parser.accept('precision');
  if (name === 'character' || name === 'char') parser.accept('varying');
  const modifiers = parseModifiers(parser);
  if (name === 'timestamp') {
    parser.refuse('TIMESTAMP WITH TIME ZONE', 'with', 'time', 'zone');
    parser.accept('without', 'time', 'zone');
  }
  parser.refuse('an array type', '[');
  return modifiers.length > 0 ? modified(name, modifiers, offset) : { type: TYPES.get(name) };
}

function parseModifiers(parser: Parser): number[] {
  if (!parser.at('(') || parser.accept('(', 'max', ')')) return [];
  const parseInteger = () => {
    const { kind, text } = parser.peek();
    if (kind !== 'number' || !/^\d+$/.test(text)) throw parser.unexpected('a whole number');
    return Number(parser.take().text);
  };
  return parser.parenthesized(() => parser.commaList(parseInteger));
}

function modified(name: string, modifiers: readonly number[], offset: number): TypeName {
  const type = TYPES.get(name);
  const spelled = `${name.toUpperCase()}(${modifiers.join(',')})`;
  const invalid = (hint: string) =>
    new ShoalError('invalidParameterValue', `invalid type ${spelled}`, { offset, hint });
  const [size, scale = 0] = modifiers;
  if (modifiers.length > (type ? 1 : 2)) throw invalid('There are too many numbers.');

  if (!type) {
    if (size < 1 || size > types.MAX_DECIMAL_PRECISION) {
      throw invalid(`The precision must be from 1 to ${types.MAX_DECIMAL_PRECISION}.`);
    }
    if (scale > size) throw invalid('The scale cannot exceed the precision.');
    return { type: types.decimal(size, scale) };
  }
  if (type.kind === 'varchar') {
    if (size < 1 || size >= 2 ** 31) throw invalid('The length must be a positive INTEGER.');
    return { type, length: size };
  }
  if (name === 'float') return { type: size <= REAL_BITS ? types.REAL : types.DOUBLE };
  if (type.kind === 'timestamp' && size === 6) return { type };
  throw unsupported(`the type ${spelled}`, offset);
}
