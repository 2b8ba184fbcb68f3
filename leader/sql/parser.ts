import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { DML_VERBS, UNSUPPORTED_STATEMENTS } from './keywords.ts';
import { nameLacking } from './lacking.ts';
import { Depth, MAX_PARAMETERS, MAX_STATEMENT_LENGTH, QUERY_LEVELS, tooLarge } from './limits.ts';
import { parseExpression } from './parse-expression.ts';
import { parseQuery } from './parse-query.ts';
import { parseStatement } from './parse-statement.ts';
import { parseType } from './parse-type.ts';
import { TokenStream } from './token-stream.ts';

/** Parses one statement, with or without its semicolon. */
export function parse(sql: string): ast.ParsedStatement {
  if (sql.length > MAX_STATEMENT_LENGTH) {
    throw tooLarge('characters in one statement', MAX_STATEMENT_LENGTH);
  }
  try {
    return parseWhole(new Parser(sql));
  } catch (error) {
    throw nameLacking(error, sql);
  }
}

function parseWhole(parser: Parser): ast.ParsedStatement {
  const statement = parseStatement(parser);
  if (parser.peek().kind !== 'end' && !parser.at(';')) {
    throw parser.unexpected('the end of the statement');
  }
  while (parser.at(';')) parser.take();
  if (parser.peek().kind !== 'end') {
    throw syntaxError('only one statement can be run at a time', parser.offset);
  }
  return { statement, references: parser.references, parameterCount: parser.parameterCount };
}

/** Parses a type that is given as text, as in the options of read_csv. */
export function parseTypeName(text: string): SqlType {
  const parser = new Parser(text);
  const { type, length } = parseType(parser);
  if (parser.peek().kind !== 'end') throw parser.unexpected('the end of the type');
  if (type && length === undefined) return type;
  throw unsupported(type ? 'VARCHAR with a length' : 'DECIMAL without a precision', 0);
}

/** Parses an expression that the catalog keeps as text, such as a column's default. */
export function parseExpressionText(text: string): ast.Expression {
  return new Parser(text).expression();
}

/** What the `parse-*` files share. Expressions and queries recurse into each other through it. */
export class Parser extends TokenStream {
  readonly depth = new Depth();
  readonly references: ast.TableReference[] = [];
  parameterCount = 0;
  private parameterStyle?: string;

  /** Takes in the operators that bind more tightly than `floor`. */
  expression(floor = 0): ast.Expression {
    this.depth.enter(this.offset);
    const expression = parseExpression(this, floor);
    this.depth.leave();
    return expression;
  }

  expressions(): ast.Expression[] {
    return this.commaList(() => this.expression());
  }

  /** `first` is a parenthesised query, already read, that has turned out to begin a longer one. */
  query(first?: ast.Query): ast.Query {
    this.depth.enter(this.offset, QUERY_LEVELS);
    const query = parseQuery(this, first);
    this.depth.leave(QUERY_LEVELS);
    return query;
  }

  /** A query in a string, as UNLOAD has it. Its errors point about where it lies in the statement. */
  quotedQuery(): ast.Query {
    const { text, offset } = this.take();
    const inner = new Parser(' '.repeat(offset + 1) + text);
    const query = inner.query();
    inner.accept(';');
    if (inner.peek().kind !== 'end') throw inner.unexpected('the end of the query');
    if (inner.parameterCount > 0) throw unsupported('a parameter in a quoted query', offset);
    for (const reference of inner.references) this.references.push(reference);
    return query;
  }

  atQuery(): boolean {
    if (this.at('values')) return this.keyword(1) === '(';
    return this.at('select') || this.at('with') || this.at('from') || this.at('table');
  }

  atDml(): boolean {
    return DML_VERBS.some((verb) => this.at(verb));
  }

  atQueryContinuation(): boolean {
    const words = ['union', 'intersect', 'except', 'order', 'limit', 'offset', 'fetch'];
    return words.includes(this.keyword()) || this.atMinus();
  }

  refuseOtherStatements(): void {
    const word = this.keyword();
    if (UNSUPPORTED_STATEMENTS.has(word)) throw unsupported(word.toUpperCase(), this.offset);
  }

  parameter(): ast.Expression {
    const { text, offset } = this.take();
    this.parameterStyle ??= text[0];
    if (this.parameterStyle !== text[0]) {
      throw syntaxError('? and $1 parameters cannot be mixed', offset);
    }
    const number = text === '?' ? this.parameterCount + 1 : Number(text.slice(1));
    if (number > MAX_PARAMETERS) throw tooLarge('parameters', MAX_PARAMETERS, offset);
    if (number === 0) {
      throw new ShoalError('undefinedParameter', 'there is no parameter $0', { offset });
    }
    this.parameterCount = Math.max(this.parameterCount, number);
    return { kind: 'parameter', index: number - 1, offset };
  }
}
