// A slice reads a kernel while a query waits. A parser of all JavaScript took seven times as long.

import { type Expression, refuse, type Statement } from './syntax.ts';

export interface KernelSyntax {
  readonly parameters: readonly string[];
  readonly body: Statement;
  /** All that the body reads. Each is unique within its module. */
  readonly names: ReadonlySet<string>;
}

const TOKEN = /\d[\d.]*e-\d+|[\w.]+|"\w*"|[=!]==|>>>=?|\+\+|--|&&|\|\||(?:<<|>>|[-+*&|^<>])=?|\S/g;
const NAME = /^[A-Za-z_]/;
/** The routines that never return. */
const FAILURE = /^(fail|miss)[A-Z]/;
const ASSIGNMENTS = new Set(['=', '+=', '-=', '&=', '|=', '^=']);
const PREFIXES = new Set(['+', '-', '!', '~']);
/** Loosest first. */
const LEVELS = ['||', '&&', '|', '^', '&', '=== !==', '< > <= >=', '<< >> >>>', '+ -', '* /'];
const PRECEDENCE = new Map(
  LEVELS.flatMap((level, at) => level.split(' ').map((operator) => [operator, at + 1] as const)),
);
const NOTHING: Statement = { kind: 'block', body: [] };
const TRUE: Expression = { kind: 'number', value: 1 };

/** Takes a function as esbuild prints it. Throws `Unlowerable` at anything but the syntax of kernels. */
export function readKernel(source: string): KernelSyntax {
  const tokens: readonly string[] = source.match(TOKEN) ?? [];
  const end = tokens.indexOf(')');
  const parameters = tokens.slice(tokens.indexOf('(') + 1, end).filter((token) => token !== ',');
  const reader = new Reader(tokens, end + 1);
  return { parameters, body: reader.statement(), names: reader.names };
}

class Reader {
  readonly names = new Set<string>();

  constructor(
    private readonly tokens: readonly string[],
    private at: number,
  ) {}

  statement(): Statement {
    if (this.accept('{')) return this.block();
    if (this.accept('if')) {
      const [test, ifTrue] = [this.operand(), this.statement()];
      return {
        kind: 'if',
        test,
        ifTrue,
        ifFalse: this.accept('else') ? this.statement() : NOTHING,
      };
    }
    if (this.accept('for')) {
      this.expect('(');
      const start = this.simple(';');
      const test = this.tokens[this.at] === ';' ? TRUE : this.expression();
      this.expect(';');
      return { kind: 'for', start, test, step: this.simple(')'), body: this.statement() };
    }
    if (this.tokens[this.at + 1] !== ':') return this.simple(';');
    const label = this.next();
    this.next();
    return { kind: 'block', label, body: [this.statement()] };
  }

  private block(): Statement {
    const body: Statement[] = [];
    while (!this.accept('}')) body.push(this.statement());
    return { kind: 'block', body };
  }

  private simple(end: string): Statement {
    const statement = this.tokens[this.at] === end ? NOTHING : this.clause();
    this.expect(end);
    return statement;
  }

  private clause(): Statement {
    const kind = this.next();
    if (kind === 'const' || kind === 'let') return this.declaration(kind);
    if (kind === 'return') return { kind, value: this.expression() };
    if (kind === 'break' || kind === 'continue') {
      return { kind, label: this.tokens[this.at] === ';' ? undefined : this.next() };
    }
    this.at--;
    if (FAILURE.test(kind)) return this.failure();
    const target = this.expression();
    if (!ASSIGNMENTS.has(this.tokens[this.at])) return { kind: 'effect', value: target };
    return { kind: 'assign', target, operator: this.next().slice(0, -1), value: this.expression() };
  }

  private declaration(kind: 'const' | 'let'): Statement {
    const name = this.next();
    this.expect('=');
    return { kind, name, value: this.expression() };
  }

  private failure(): Statement {
    const call = this.tokens.slice(this.at, this.tokens.indexOf(';', this.at));
    const isVariable = (token: string, at: number) => NAME.test(token) && call[at + 1] !== ':';
    if (call.findLastIndex(isVariable) > 0) refuse('a failure that names a value');
    this.at += call.length;
    return { kind: 'fail', call: call.join('') };
  }

  private expression(): Expression {
    const test = this.binary(0);
    if (!this.accept('?')) return test;
    const ifTrue = this.expression();
    this.expect(':');
    return { kind: 'conditional', test, ifTrue, ifFalse: this.expression() };
  }

  /** With the operators that bind tighter than `above`. */
  private binary(above: number): Expression {
    let left = this.operand();
    for (;;) {
      const precedence = PRECEDENCE.get(this.tokens[this.at]) ?? 0;
      if (precedence <= above) return left;
      left = { kind: 'binary', operator: this.next(), left, right: this.binary(precedence) };
    }
  }

  private operand(): Expression {
    const token = this.next();
    if (token === 'true' || token === 'false')
      return { kind: 'number', value: +(token === 'true') };
    if (NAME.test(token)) return this.named(token);
    if (PREFIXES.has(token)) return { kind: 'prefix', operator: token, operand: this.operand() };
    if (token === '++' || token === '--') return this.counted(this.next(), token, true);
    if (token === '(') return this.before(')');
    return Number.isNaN(+token) ? refuse(token) : { kind: 'number', value: +token };
  }

  private named(name: string): Expression {
    const after = this.tokens[this.at];
    if (after === '++' || after === '--') return this.counted(name, this.next(), false);
    this.names.add(name.split('.', 1)[0]);
    if (this.accept('[')) return { kind: 'element', array: name, index: this.before(']') };
    if (!this.accept('(')) return { kind: 'name', name };
    const args: Expression[] = [];
    while (!this.accept(')')) {
      args.push(this.expression());
      this.accept(',');
    }
    return { kind: 'call', name, args };
  }

  private counted(name: string, operator: string, isPrefix: boolean): Expression {
    this.names.add(name);
    return { kind: 'count', name, by: operator === '++' ? 1 : -1, isPrefix };
  }

  private before(end: string): Expression {
    const inner = this.expression();
    this.expect(end);
    return inner;
  }

  private next(): string {
    return this.tokens[this.at++];
  }

  private accept(token: string): boolean {
    const isThere = this.tokens[this.at] === token;
    if (isThere) this.at++;
    return isThere;
  }

  private expect(token: string): void {
    if (!this.accept(token)) refuse(this.tokens[this.at]);
  }
}
