// A slice reads a kernel while a query waits. A parser of all JavaScript took seven times as long.

import { type Expression, refuse, type Statement } from './syntax.ts';

export interface KernelSyntax {
  readonly parameters: readonly string[];
  /** Without the constants that it never reads, whose loads V8 would keep. */
  readonly body: Statement;
  /** How often the body reads each name. Names are unique within a module. */
  readonly uses: ReadonlyMap<string, number>;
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
  return { parameters, body: reader.statement(), uses: reader.uses };
}

class Reader {
  readonly uses = new Map<string, number>();
  /** So far, the calls and counts. */
  private effects = 0;
  /** For each constant without those, the names that its value reads. */
  private readonly reads = new Map<string, readonly string[]>();
  private readonly mentions: string[] = [];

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
    // Backwards, since one unused constant may be all that reads another.
    for (let at = body.length - 1; at >= 0; at--) if (this.drops(body[at])) body[at] = NOTHING;
    return { kind: 'block', body };
  }

  private drops(statement: Statement): boolean {
    if (statement.kind !== 'const' || this.uses.get(statement.name)) return false;
    const reads = this.reads.get(statement.name);
    for (const name of reads ?? []) this.count(name, -1);
    return reads !== undefined;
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
    const [effects, mentioned] = [this.effects, this.mentions.length];
    const value = this.expression();
    if (this.effects === effects) this.reads.set(name, this.mentions.slice(mentioned));
    return { kind, name, value };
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
    this.mention(name);
    if (this.accept('[')) return { kind: 'element', array: name, index: this.before(']') };
    if (!this.accept('(')) return { kind: 'name', name };
    this.effects++;
    const args: Expression[] = [];
    while (!this.accept(')')) {
      args.push(this.expression());
      this.accept(',');
    }
    return { kind: 'call', name, args };
  }

  private counted(name: string, operator: string, isPrefix: boolean): Expression {
    this.mention(name);
    this.effects++;
    return { kind: 'count', name, by: operator === '++' ? 1 : -1, isPrefix };
  }

  private before(end: string): Expression {
    const inner = this.expression();
    this.expect(end);
    return inner;
  }

  private mention(path: string): void {
    const dot = path.indexOf('.');
    const name = dot < 0 ? path : path.slice(0, dot);
    this.mentions.push(name);
    this.count(name, 1);
  }

  private count(name: string, by: number): void {
    this.uses.set(name, (this.uses.get(name) ?? 0) + by);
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
