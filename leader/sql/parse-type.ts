import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import * as types from '../../shared/types/sql-type.ts';
import { SYSTEM_SCHEMA } from '../catalog/objects.ts';
import { OID_ALIASES } from '../postgres/alias-types.ts';
import type { TypeName } from './ast.ts';
import { noteCatalogRead } from './catalog-reads.ts';
import { syntaxError, unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import { tooLarge } from './limits.ts';
import type { Parser } from './parser.ts';

const SPELLINGS: readonly (readonly [types.SqlType | undefined, string])[] = [
  [types.BOOLEAN, 'boolean bool'],
  [types.SMALLINT, 'smallint int2'],
  [types.INTEGER, 'integer int int4 oid'],
  [types.BIGINT, 'bigint int8'],
  [types.REAL, 'real float4'],
  [types.DOUBLE, 'double float8 float'],
  [undefined, 'decimal numeric dec'],
  [types.VARCHAR, 'varchar text string nvarchar char character nchar bpchar'],
  [types.VARCHAR, 'json jsonb super name'],
  [types.BLOB, 'blob bytea binary varbinary varbyte'],
  [types.UUID, 'uuid'],
  [types.DATE, 'date'],
  [types.TIME, 'time'],
  [types.TIMESTAMP, 'timestamp datetime'],
  [types.TIMESTAMPTZ, 'timestamptz'],
  [types.TIMESTAMP_NS, 'timestamp_ns'],
  [types.INTERVAL, 'interval'],
];

const TYPES = new Map(
  SPELLINGS.flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

const UNSUPPORTED_TYPES = wordSet(`
  bignum bit bitstring box cidr circle citext daterange enum geography geometry hllsketch hstore
  hugeint inet int1 int128 int4range int8range jsonpath line long lseg macaddr money numrange
  point polygon regclass regnamespace regproc regrole regtype short timestamp_ms timestamp_s timetz tinyint tsquery
  tsrange tstzrange tsvector ubigint uhugeint uinteger union usmallint utinyint varbit variant varint
  xml
`);

const SERIAL_TYPES = wordSet('serial serial2 serial4 serial8 smallserial bigserial');

const INTERVAL_FIELDS = wordSet('year month day hour minute second');

const PADDED_TYPES = wordSet('char character nchar bpchar');

const REAL_BITS = 24;

export function atTypedLiteral(parser: Parser): boolean {
  const word = parser.keyword();
  if (!TYPES.has(word) && !UNSUPPORTED_TYPES.has(word)) return false;
  const next = parser.keyword(1);
  if (next === 'with' || next === 'without') return parser.keyword(2) === 'time';
  if (next === '(') {
    const isSized = parser.keyword(3) === ')' && parser.peek(4).kind === 'string';
    return TYPES.has(word) && (isSized || TYPES.get(word) === undefined);
  }
  return (
    parser.peek(next === 'varying' ? 2 : 1).kind === 'string' || parser.at('double', 'precision')
  );
}

/** A cast may also be to `regclass` and its like, which no column can have. */
export function parseCastType(parser: Parser): TypeName {
  const distance = parser.at(SYSTEM_SCHEMA, '.') ? 2 : 0;
  const alias = OID_ALIASES.find(({ name }) => name === parser.keyword(distance));
  if (!alias || parser.keyword(distance + 1) === '[') return parseType(parser);
  parser.accept(SYSTEM_SCHEMA, '.');
  noteCatalogRead(parser, alias.name, parser.take().offset);
  return { type: alias.type };
}

/** `depth` is the number of nested types that are open around this one. */
export function parseType(parser: Parser, depth = 0): TypeName {
  const { offset } = parser;
  const checkDepth = (levels: number) => {
    if (levels <= types.MAX_TYPE_DEPTH) return;
    throw tooLarge('levels of nesting in a type', types.MAX_TYPE_DEPTH, offset);
  };
  checkDepth(depth);
  const base = parseUnlisted(parser, depth);
  if (!parser.at('[')) return base;
  let type = asPart(base, offset);
  while (parser.accept('[')) {
    if (!parser.accept(']')) throw unsupported('an array of a fixed size', offset);
    type = { kind: 'list', element: type };
    checkDepth(depth + types.depthOf(type));
  }
  return { type };
}

function parseUnlisted(parser: Parser, depth: number): TypeName {
  const part = () => {
    const { offset } = parser;
    return asPart(parseType(parser, depth + 1), offset);
  };
  if (parser.accept('struct')) {
    return { type: parser.parenthesized(() => parseFields(parser, part)) };
  }
  if (!parser.accept('map')) return parseFlatType(parser);
  return parser.parenthesized(() => {
    const key = part();
    parser.expect(',');
    return { type: { kind: 'map', key, value: part() } };
  });
}

function parseFields(parser: Parser, part: () => types.SqlType): types.StructType {
  const names = new Set<string>();
  const fields = parser.commaList(() => {
    const { text: name, offset } = parser.label();
    if (names.has(name.toLowerCase())) throw syntaxError(`field "${name}" is named twice`, offset);
    names.add(name.toLowerCase());
    return { name, type: part() };
  });
  return { kind: 'struct', fields };
}

/** A type as part of a nested one, where it cannot depend on what is cast. */
function asPart({ type, length }: TypeName, offset: number): types.SqlType {
  if (type && length === undefined) return type;
  const what = type ? 'VARCHAR with a length' : 'DECIMAL without a precision';
  throw unsupported(`${what} inside a nested type`, offset);
}

function parseFlatType(parser: Parser): TypeName {
  parser.accept(SYSTEM_SCHEMA, '.');
  parser.accept('national');
  const { text: name, offset } = parser.label();
  if (UNSUPPORTED_TYPES.has(name)) throw unsupported(`the type ${name.toUpperCase()}`, offset);
  if (SERIAL_TYPES.has(name)) {
    throw unsupported(`the type ${name.toUpperCase()}`, offset, 'Write BIGINT IDENTITY(1, 1).');
  }
  if (name === 'interval' && INTERVAL_FIELDS.has(parser.keyword())) {
    throw unsupported('an INTERVAL type with fields, such as DAY TO SECOND,', offset);
  }
  if (!TYPES.has(name)) {
    const hint = didYouMean(name, TYPES.keys());
    throw new ShoalError('undefinedObject', `type "${name}" does not exist`, { offset, hint });
  }
  if (name === 'double') parser.accept('precision');
  const varying = (PADDED_TYPES.has(name) || name === 'binary') && parser.accept('varying');
  const modifiers = parseModifiers(parser);
  const written =
    modifiers.length > 0 ? modified(name, modifiers, offset) : { type: TYPES.get(name) };
  if (name === 'timestamp' && parser.accept('with', 'time', 'zone'))
    return { type: types.TIMESTAMPTZ };
  if (name === 'time') parser.refuse('TIME WITH TIME ZONE', 'with', 'time', 'zone');
  if (name === 'time' || name === 'timestamp') parser.accept('without', 'time', 'zone');
  if (name === 'bytea') return { ...written, isBytea: true };
  return PADDED_TYPES.has(name) && !varying ? { ...written, padded: true } : written;
}

function parseModifiers(parser: Parser): number[] {
  if (!parser.at('(') || parser.accept('(', 'max', ')')) return [];
  return parser.parenthesizedList(() => Number(parser.digits()));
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
  if (type.kind === 'blob') return { type };
  if (name === 'float') return { type: size <= REAL_BITS ? types.REAL : types.DOUBLE };
  if (['time', 'timestamp', 'timestamptz'].includes(type.kind) && size === 6) return { type };
  if (type.kind === 'timestamp' && size === 9) return { type: types.TIMESTAMP_NS };
  throw unsupported(`the type ${spelled}`, offset);
}
