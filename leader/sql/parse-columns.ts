// The parts of a table's definition: columns, constraints and layout.

import type { Expression, Name, TypeName } from './ast.ts';
import type { ColumnSyntax, ConstraintSyntax, Layout, Position, Written } from './ast-ddl.ts';
import { syntaxError, unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import { parseCollation } from './parse-collation.ts';
import { parseType } from './parse-type.ts';
import type { Parser } from './parser.ts';

type Attributes = Omit<ColumnSyntax, 'name' | 'type'>;

/** A column, and what was said beside it that concerns its table. */
export interface ParsedColumn {
  readonly column: ColumnSyntax;
  readonly constraints: readonly ConstraintSyntax[];
  readonly layout: Layout;
}

const ENCODINGS = wordSet(`
  auto az64 bytedict delta delta32k lzo mostly8 mostly16 mostly32 none raw runlength text255
  text32k zstd
`);

const LAYOUT_WORDS = { style: 'DISTSTYLE', distKey: 'DISTKEY', sortKey: 'SORTKEY' } as const;

export function parseColumn(parser: Parser): ParsedColumn {
  const name = parser.name();
  let column: ColumnSyntax = { name, type: parseColumnType(parser) };
  const constraints: ConstraintSyntax[] = [];
  let layout: Layout = {};
  for (;;) {
    const { offset } = parser;
    const label = parser.accept('constraint') ? parser.name() : undefined;
    const constraint = parseConstraintBody(parser, label, [name]);
    if (constraint) constraints.push(constraint);
    else if (parser.accept('distkey')) layout = { ...layout, distKey: name };
    else if (parser.accept('sortkey')) layout = { ...layout, sortKey: [name] };
    else {
      const attributes = parseAttribute(parser);
      if (!attributes) return { column, constraints, layout };
      checkAgreement(column, attributes, offset);
      column = { ...column, ...attributes };
    }
  }
}

/** Unlike in a cast, a bare CHAR holds one character. */
export function parseColumnType(parser: Parser): TypeName {
  const { syntax, text } = parser.written(() => parseType(parser));
  return syntax.padded && !/\(|bpchar/i.test(text) ? { ...syntax, length: 1 } : syntax;
}

function checkAgreement(column: ColumnSyntax, added: Attributes, offset: number): void {
  const subject = `column "${column.name.text}"`;
  if ((column.default || column.identity) && (added.default || added.identity)) {
    throw syntaxError(`${subject} can have only one DEFAULT or IDENTITY`, offset);
  }
  if (column.notNull !== undefined && added.notNull === !column.notNull) {
    throw syntaxError(`${subject} cannot be both NULL and NOT NULL`, offset);
  }
}

function parseAttribute(parser: Parser): Attributes | undefined {
  if (parser.accept('not', 'null')) return { notNull: true };
  if (parser.accept('null')) return { notNull: false };
  if (parser.accept('encode')) return { encoding: parseEncoding(parser) };
  if (parser.accept('identity')) return { identity: parseIdentity(parser, false) };
  if (parser.accept('generated')) {
    const byDefault = parser.accept('by', 'default');
    if (!byDefault) parser.expect('always');
    parser.expect('as');
    parser.refuse('a generated column', '(');
    parser.expect('identity');
    return { identity: parseIdentity(parser, byDefault) };
  }
  if (parser.accept('default')) {
    const value = parseDefault(parser);
    const identity = dumpedIdentity(value.syntax);
    return identity ? { identity } : { default: value };
  }
  if (!parser.accept('collate')) return undefined;
  parseCollation(parser);
  return {};
}

export function parseDefault(parser: Parser): Written<Expression> {
  return parser.written(() => parser.expression());
}

export function parseEncoding(parser: Parser): string {
  if (!ENCODINGS.has(parser.peek().text)) throw parser.unexpected('an encoding, such as AZ64');
  return parser.take().text;
}

/** Redshift's `(seed, step)`, the standard's `(START WITH seed INCREMENT BY step)`, or neither. */
function parseIdentity(parser: Parser, byDefault: boolean): ColumnSyntax['identity'] {
  const identity = { seed: 1n, step: 1n, byDefault };
  if (!parser.accept('(')) return identity;
  if (parser.peek().kind !== 'word') {
    identity.seed = parseWholeNumber(parser);
    parser.expect(',');
    identity.step = parseWholeNumber(parser);
  }
  while (!parser.accept(')')) {
    const option = parser.acceptOneOf('start', 'increment');
    if (!option) throw parser.unexpected('START WITH, INCREMENT BY or ")"');
    parser.accept(option === 'start' ? 'with' : 'by');
    identity[option === 'start' ? 'seed' : 'step'] = parseWholeNumber(parser);
  }
  return identity;
}

/** Redshift's catalog spells IDENTITY(1, 2) as `DEFAULT "identity"(oid, 0, '1,2'::text)`. */
function dumpedIdentity(value: Expression): ColumnSyntax['identity'] {
  if (value.kind !== 'call' || !/^(default_)?identity$/.test(value.name)) return undefined;
  let last = value.args.at(-1);
  while (last?.kind === 'cast') last = last.value;
  const numbers = last?.kind === 'string' && /^(-?\d+), ?(-?\d+)$/.exec(last.text);
  if (!numbers) return undefined;
  const byDefault = value.name !== 'identity';
  return { seed: BigInt(numbers[1]), step: BigInt(numbers[2]), byDefault };
}

function parseWholeNumber(parser: Parser): bigint {
  const sign = parser.acceptOneOf('-', '+') ?? '';
  return BigInt(sign + parser.digits());
}

/** A table's constraint, if one begins here. */
export function parseConstraint(parser: Parser): ConstraintSyntax | undefined {
  if (parser.at('unique') && parser.keyword(1) !== '(') return undefined;
  const name = parser.accept('constraint') ? parser.name() : undefined;
  const constraint = parseConstraintBody(parser, name);
  if (name && !constraint) throw parser.unexpected('PRIMARY KEY, UNIQUE or FOREIGN KEY');
  return constraint;
}

/** `own` is the column that it stands beside, if any. */
function parseConstraintBody(
  parser: Parser,
  name: Name | undefined,
  own?: readonly Name[],
): ConstraintSyntax | undefined {
  const { offset } = parser;
  parser.refuse('a CHECK constraint', 'check', '(');
  const listed = () => own ?? parser.parenthesizedList(() => parser.name());
  if (parser.accept('primary', 'key'))
    return { kind: 'primaryKey', name, columns: listed(), offset };
  if (parser.accept('unique')) return { kind: 'unique', name, columns: listed(), offset };
  if (own ? !parser.at('references') : !parser.accept('foreign', 'key')) return undefined;
  const columns = listed();
  parser.expect('references');
  const references = { table: parser.objectName(), columns: parser.columnNames() };
  while (parser.accept('on', 'delete') || parser.accept('on', 'update')) {
    if (parser.accept('no', 'action') || parser.accept('restrict')) continue;
    const hint = 'Constraints are recorded, and not enforced.';
    throw unsupported('an action on a foreign key', parser.offset, hint);
  }
  return { kind: 'foreignKey', name, columns, references, offset };
}

/** One attribute of a table, if one begins here. Those without effect give an empty layout. */
function parseLayoutClause(parser: Parser): Layout | undefined {
  if (parser.accept('diststyle')) {
    const style = parser.acceptOneOf('auto', 'even', 'key', 'all');
    if (!style) throw parser.unexpected('AUTO, EVEN, KEY or ALL');
    return { style };
  }
  if (parser.accept('distkey')) {
    return {
      distKey: parser.at('(') ? parser.parenthesized(() => parseKey(parser)) : parser.name(),
    };
  }
  if (['compound', 'interleaved'].some((word) => parser.accept(word, 'sortkey'))) {
    return parseSortKey(parser);
  }
  if (parser.accept('sortkey')) return parseSortKey(parser);
  const ignored = [
    ['encode', 'auto'],
    ['backup', 'yes'],
    ['backup', 'no'],
  ];
  return ignored.some((words) => parser.accept(...words)) ? {} : undefined;
}

function parseSortKey(parser: Parser): Layout {
  if (parser.acceptOneOf('auto', 'none')) return { sortKey: [] };
  return { sortKey: parser.parenthesizedList(() => parseKey(parser)) };
}

function parseKey(parser: Parser): Name | Position {
  const { kind, offset } = parser.peek();
  return kind === 'number' ? { position: Number(parseWholeNumber(parser)), offset } : parser.name();
}

/** `layout`, and the attributes that follow, in any order. */
export function parseLayout(parser: Parser, layout: Layout = {}): Layout {
  let merged = layout;
  for (;;) {
    const { offset } = parser;
    const clause = parseLayoutClause(parser);
    if (!clause) return merged;
    merged = mergeLayouts(merged, clause, offset);
  }
}

export function mergeLayouts(first: Layout, second: Layout, offset: number): Layout {
  for (const part of ['style', 'distKey', 'sortKey'] as const) {
    if (!first[part] || !second[part]) continue;
    const hint = part === 'sortKey' ? 'Write SORTKEY (a, b) after the columns.' : undefined;
    throw syntaxError(`a table can have only one ${LAYOUT_WORDS[part]}`, offset, hint);
  }
  return { ...first, ...second };
}
