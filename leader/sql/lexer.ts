import { syntaxError, unsupported } from './errors.ts';
import { decodeEscapes } from './escapes.ts';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'parameter' | 'symbol' | 'end';
  /** A word is in lower case; a string or quoted name is its value. */
  readonly text: string;
  readonly offset: number;
  readonly end: number;
}

// `\s` takes in the byte order mark and the no-break space.
const BLANK = /\s+|--[^\r\n]*/y;
// In Redshift, a table whose name starts with # is temporary.
const WORD = /#?[\p{L}_][\p{L}\p{M}\p{N}_$]*/uy;
const NUMBER = /(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+(?:_\d+)*)(?:e[+-]?\d+)?/iy;
const OTHER_BASE = /0(?:x[\da-f]+|o[0-7]+|b[01]+)\b/iy;
const UNICODE_QUOTE = /u&['"]/iy;
const PARAMETER = /\$\d+|\?/y;
const DOLLAR_QUOTE = /\$(?:[a-z_]\w*)?\$/iy;
const SYMBOL =
  /<[-=#]>|-\|-|&[<>]|<<=|>>=|~~~|::|:=|=>|<>|<=|>=|!=|==|\|\|?\/(?!\*)|\|\||[-#]>>?|#-|<<|>>|@[>@]|[<^]@|&&|\*\*|\/\/|!?~~?\*?|./suy;
/** What follows the query of an UNLOAD. */
const QUERY_END = /\s*\)\s*to\b/iy;
const COMMENT_MARK = /\/\*|\*\//g;

/** Reads tokens on demand, so that a refusal costs only the text before it. */
export class Lexer {
  private readonly sql: string;
  private position = 0;
  private lastEnd = 0;
  /** How much of `UNLOAD (` the last tokens were. */
  private unloadTokens = 0;

  constructor(sql: string) {
    this.sql = sql;
  }

  next(): Token {
    this.skipBlanks();
    const { sql, position, lastEnd } = this;
    // A fault at the end of input is shown just after the last token.
    if (position >= sql.length) return { kind: 'end', text: '', offset: lastEnd, end: lastEnd };

    const first = sql[position];
    if (first === "'" && this.unloadTokens === 2) return this.unloadedQuery();
    if (first === "'") return this.quoted('string', "'");
    if (first === '"') return this.quoted('quoted', '"');
    if ((first === 'e' || first === 'E') && sql[position + 1] === "'") return this.escapeString();
    if ((first === 'n' || first === 'N') && sql[position + 1] === "'") {
      this.position++;
      return { ...this.quoted('string', "'"), offset: position };
    }
    if (this.match(UNICODE_QUOTE)) throw unsupported("U&'...'", position, "Write E'\\u00e9'.");
    if (this.match(OTHER_BASE)) throw unsupported('a number in another base than 10', position);

    const word = this.match(WORD);
    if (word) return this.token('word', word.toLowerCase(), position);
    const number = this.match(NUMBER);
    if (number) {
      if (sql[this.position] !== '#' && this.match(WORD)) {
        throw syntaxError('a number runs into a name', position);
      }
      return this.token('number', number.replaceAll('_', ''), position);
    }
    const parameter = this.match(PARAMETER);
    if (parameter) return this.token('parameter', parameter, position);
    const tag = this.match(DOLLAR_QUOTE);
    if (tag) return this.dollarString(tag, position);
    return this.token('symbol', this.match(SYMBOL), position);
  }

  private token(kind: Token['kind'], text: string, offset: number): Token {
    this.lastEnd = this.position;
    const opens = this.unloadTokens === 1 && kind === 'symbol' && text === '(';
    this.unloadTokens = opens ? 2 : kind === 'word' && text === 'unload' ? 1 : 0;
    return { kind, text, offset, end: this.position };
  }

  /** Consumes and returns what the pattern matches here, which may be nothing. */
  private match(pattern: RegExp): string {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.sql)) return '';
    this.position = pattern.lastIndex;
    return this.sql.slice(start, this.position);
  }

  private skipBlanks(): void {
    for (;;) {
      if (this.sql.startsWith('/*', this.position)) this.skipBlockComment();
      else if (!this.match(BLANK)) return;
    }
  }

  private skipBlockComment(): void {
    COMMENT_MARK.lastIndex = this.position;
    let open = 0;
    do {
      const mark = COMMENT_MARK.exec(this.sql);
      if (!mark) throw syntaxError('unterminated /* comment', this.position);
      open += mark[0] === '/*' ? 1 : -1;
    } while (open > 0);
    this.position = COMMENT_MARK.lastIndex;
  }

  private quoted(kind: 'string' | 'quoted', quote: string): Token {
    const { sql, position: start } = this;
    let close = sql.indexOf(quote, start + 1);
    while (close >= 0 && sql[close + 1] === quote) close = sql.indexOf(quote, close + 2);
    const what = kind === 'string' ? 'string' : 'identifier';
    if (close < 0) throw syntaxError(`unterminated quoted ${what}`, start);
    const text = sql.slice(start + 1, close).replaceAll(quote + quote, quote);
    if (kind === 'quoted' && !text) {
      throw syntaxError('a quoted identifier cannot be empty', start, "The empty string is ''.");
    }
    this.position = close + 1;
    return this.token(kind, text, start);
  }

  /** Redshift's users double the quotes inside it, or put backslashes before them. */
  private unloadedQuery(): Token {
    const { sql, position: start } = this;
    const usual = this.quoted('string', "'");
    QUERY_END.lastIndex = usual.end;
    if (QUERY_END.test(sql) || !usual.text.endsWith('\\')) return usual;
    this.position = this.afterEscapedString(start, start + 1);
    const body = sql.slice(start + 1, this.position - 1);
    return this.token('string', body.replace(/\\([\\'])|'(')/g, '$1$2'), start);
  }

  /** The end of a string in which a backslash escapes the next character. */
  private afterEscapedString(start: number, from: number): number {
    const { sql } = this;
    for (let at = from; at < sql.length; at++) {
      if (sql[at] === '\\' || sql.startsWith("''", at)) at++;
      else if (sql[at] === "'") return at + 1;
    }
    throw syntaxError('unterminated quoted string', start);
  }

  private escapeString(): Token {
    const { sql, position: start } = this;
    this.position = this.afterEscapedString(start, start + 2);
    return this.token(
      'string',
      decodeEscapes(sql.slice(start + 2, this.position - 1), start),
      start,
    );
  }

  private dollarString(tag: string, start: number): Token {
    const close = this.sql.indexOf(tag, this.position);
    if (close < 0) throw syntaxError('unterminated dollar-quoted string', start);
    const text = this.sql.slice(this.position, close);
    this.position = close + tag.length;
    return this.token('string', text, start);
  }
}
