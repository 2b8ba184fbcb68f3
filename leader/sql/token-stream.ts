import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Name, ObjectName, SchemaName } from './ast.ts';
import type { Written } from './ast-ddl.ts';
import { concealUrls, mayHoldSecret } from './conceal.ts';
import { syntaxError, unsupported } from './errors.ts';
import { RESERVED } from './keywords.ts';
import { Lexer, type Token } from './lexer.ts';

const MAX_QUOTED_LENGTH = 40;

const MISTAKEN_QUOTE = /^[`‘’“”]$/;

/** A cursor over tokens. Keywords and symbols are both matched by their text. */
export class TokenStream {
  private readonly sql: string;
  private readonly lexer: Lexer;
  private readonly ahead: Token[] = [];
  private current: Token;
  private takenEnd = 0;
  private reserved = RESERVED;

  constructor(sql: string) {
    this.sql = sql;
    this.lexer = new Lexer(sql);
    this.current = this.lexer.next();
  }

  get offset(): number {
    return this.current.offset;
  }

  peek(distance = 0): Token {
    if (distance === 0) return this.current;
    while (this.ahead.length < distance) this.ahead.push(this.lexer.next());
    return this.ahead[distance - 1];
  }

  take(): Token {
    const token = this.current;
    this.takenEnd = token.end;
    this.current = this.ahead.shift() ?? this.lexer.next();
    return token;
  }

  /** The keyword or symbol that far ahead, or '' if it is another kind of token. */
  keyword(distance = 0): string {
    const { kind, text } = this.peek(distance);
    return kind === 'word' || kind === 'symbol' ? text : '';
  }

  at(...sequence: string[]): boolean {
    return sequence.every((text, distance) => this.keyword(distance) === text);
  }

  accept(...sequence: string[]): boolean {
    if (!this.at(...sequence)) return false;
    for (const _ of sequence) this.take();
    return true;
  }

  acceptOneOf<Text extends string>(...choices: Text[]): Text | undefined {
    const keyword = this.keyword();
    const found = choices.find((choice) => choice === keyword);
    if (found) this.take();
    return found;
  }

  expect(text: string): void {
    if (this.accept(text)) return;
    throw this.unexpected(/\w/.test(text) ? text.toUpperCase() : `"${text}"`);
  }

  /** Refuses, by its name, the feature that begins with this sequence. */
  refuse(feature: string, ...sequence: string[]): void {
    if (this.at(...sequence)) throw unsupported(feature, this.offset);
  }

  atName(distance = 0): boolean {
    const { kind, text } = this.peek(distance);
    return kind === 'quoted' || (kind === 'word' && !this.reserved.has(text));
  }

  /** MINUS is an operator only before a query, so that it can also be an alias. */
  atMinus(): boolean {
    if (this.keyword() !== 'minus') return false;
    const next = this.keyword(1);
    if (next === '(') return !this.atName(2) || this.keyword(3) === '(';
    return ['select', 'values', 'table', 'all', 'distinct'].includes(next);
  }

  /** Where an operator may stand, `#b` is one and its operand, and no temporary table. */
  splitHash(): void {
    const { kind, text, offset, end } = this.current;
    if (kind !== 'word' || text[0] !== '#') return;
    this.ahead.unshift({ kind, text: text.slice(1), offset: offset + 1, end });
    this.current = { kind: 'symbol', text: '#', offset, end: offset + 1 };
  }

  /** For the rest of the statement, so that the word is not taken for an alias. */
  reserve(word: string): void {
    this.reserved = new Set(this.reserved).add(word);
  }

  name(): Name {
    if (!this.atName()) throw this.unexpected('a name');
    return this.label();
  }

  /** A name in a place where even a reserved word can only be one. */
  label(): Name {
    const { kind, text, offset } = this.current;
    if (kind !== 'word' && kind !== 'quoted') throw this.unexpected('a name');
    this.take();
    return { text, offset };
  }

  /** `expected` is for the error, if the next token is no quoted string. */
  string(expected: string): Name {
    if (this.current.kind !== 'string') throw this.unexpected(expected);
    const { text, offset } = this.take();
    return { text, offset };
  }

  /** The digits of a number without a sign, a point or an exponent. */
  digits(expected = 'a whole number'): string {
    const { kind, text } = this.current;
    if (kind !== 'number' || !/^\d+$/.test(text)) throw this.unexpected(expected);
    return this.take().text;
  }

  /** `name`, `schema.name` or `database.schema.name`. */
  objectName(): ObjectName {
    return this.asObjectName(this.dottedName());
  }

  /** `schema` or `database.schema`. */
  schemaName(): SchemaName {
    return asSchemaName(this.dottedName());
  }

  /** Leaves a last `.*` unread. */
  dottedName(): Name[] {
    const parts = [this.name()];
    while (!this.at('.', '*') && this.accept('.')) parts.push(this.label());
    return parts;
  }

  asObjectName(parts: readonly Name[]): ObjectName {
    const name = parts[parts.length - 1];
    const { offset } = parts[0];
    if (parts.length === 1) return { name, offset };
    return { schema: asSchemaName(parts.slice(0, -1)), name, offset };
  }

  /** What `read` parses, with its text. */
  written<Syntax>(read: () => Syntax): Written<Syntax> {
    const { offset } = this;
    const syntax = read();
    return { syntax, text: this.sql.slice(offset, this.takenEnd), offset };
  }

  commaList<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  parenthesized<Content>(content: () => Content): Content {
    this.expect('(');
    const result = content();
    this.expect(')');
    return result;
  }

  parenthesizedList<Item>(item: () => Item): Item[] {
    return this.parenthesized(() => this.commaList(item));
  }

  /** `(a, b)`, if it is there. */
  columnNames(): Name[] {
    return this.at('(') ? this.parenthesizedList(() => this.name()) : [];
  }

  unexpected(expected: string): ShoalError {
    const { kind, offset, end } = this.current;
    const text = concealUrls(this.sql).slice(offset, Math.min(end, offset + MAX_QUOTED_LENGTH));
    const near = mayHoldSecret(this.sql)
      ? 'in a statement that holds a secret'
      : `at or near "${text}"`;
    const place = kind === 'end' ? 'at end of input' : near;
    const hint = MISTAKEN_QUOTE.test(text)
      ? `Quote strings with ' and names with ".`
      : `Expected ${expected}.`;
    return syntaxError(`syntax error ${place}`, offset, hint);
  }
}

function asSchemaName([first, second, third]: readonly Name[]): SchemaName {
  if (third) throw syntaxError('the name has too many dots', first.offset);
  return second ? { ...second, database: first } : first;
}
