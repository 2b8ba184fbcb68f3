import { type Code, type Hole, js, list, type Names, type Word } from './code.ts';

/** A list of statements under construction. Blocks nest through callbacks. */
export class Block {
  protected readonly names: Names;
  readonly lines: Code[] = [];
  /** What the open blocks have computed, innermost last. */
  private readonly scopes = [new Map<unknown, unknown>()];

  constructor(names: Names) {
    this.names = names;
  }

  /** Evaluates `value` here, once. */
  constant<T extends string>(hint: Word<T>, value: Hole): Code {
    const name = this.names.fresh<T>(hint);
    this.run(js`const ${name} = ${value}`);
    return name;
  }

  variable<T extends string>(hint: Word<T>, initial: Hole): Code {
    const name = this.names.fresh<T>(hint);
    this.run(js`let ${name} = ${initial}`);
    return name;
  }

  assign(target: Code, value: Hole): void {
    this.run(js`${target} = ${value}`);
  }

  run(statement: Code): void {
    this.lines.push(js`${list([statement])};`);
  }

  when(condition: Code, body: () => void, otherwise?: () => void): void {
    this.nest(js`if (${condition})`, body);
    if (otherwise) this.nest(js`else`, otherwise);
  }

  /** Counts from `start` up to, but not including, `end`. */
  forRange<T extends string>(
    hint: Word<T>,
    { start = 0, end, step = 1 }: { start?: Hole; end: Hole; step?: number },
    body: (index: Code) => void,
  ): void {
    const index = this.names.fresh<T>(hint);
    const head = js`for (let ${index} = ${start}; ${index} < ${end}; ${index} += ${step})`;
    this.nest(head, () => body(index));
  }

  /** A block that its body can leave early, by running the statement that it is given. */
  breakable(body: (leave: Code) => void): void {
    const label = this.names.fresh('done');
    this.nest(js`${label}:`, () => body(js`break ${label}`));
  }

  nest(head: Code, body: () => void): void {
    this.lines.push(js`${list([head])} {`);
    this.scopes.push(new Map());
    body();
    this.scopes.pop();
    this.lines.push(js`}`);
  }

  include(block: Block): void {
    for (const line of block.lines) this.lines.push(line);
  }

  /** Computes a thing once per block: it is reused only where its variables are in scope. */
  remember<T>(key: unknown, compute: () => T): T {
    const holder = this.scopes.findLast((scope) => scope.has(key));
    if (holder) return holder.get(key) as T;
    const value = compute();
    this.scopes[this.scopes.length - 1].set(key, value);
    return value;
  }
}
