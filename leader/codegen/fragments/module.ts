import { Block } from './block.ts';
import { type Code, type Hole, js, list, Names, type Word } from './code.ts';

/**
 * A hot function at the top level of its module. It closes over nothing and takes its arrays and
 * constants as arguments, so its machine code serves every later run.
 */
export class Kernel extends Block {
  readonly module: Module;
  private readonly parameters = new Map<string, { name: Code; argument: Code }>();

  constructor(module: Module) {
    super(module.names);
    this.module = module;
  }

  /** Makes an expression of the caller's scope visible here. It is evaluated at each call. */
  parameter<T extends string>(hint: Word<T>, argument: Code): Code {
    const known = this.parameters.get(argument.text);
    if (known) return known.name;
    const name = this.names.fresh<T>(hint);
    this.parameters.set(argument.text, { name, argument });
    return name;
  }

  /** Evaluates `value` once per run and slice. It may read constants, and nothing else from here. */
  once<T extends string>(hint: Word<T>, value: Code): Code {
    return this.share(this.setup<T>(hint, value));
  }

  /** Like `once`, for a thing that only the kernel's arguments read. */
  setup<T extends string>(hint: Word<T>, value: Code): Code {
    return this.module.setup.constant<T>(hint, value);
  }

  /** Makes a variable of the module's set-up visible here, under the same name. */
  share(name: Code): Code {
    this.parameters.set(name.text, { name, argument: name });
    return name;
  }

  /** Adds the finished function to its module, and gives the call of it. */
  declare(name: Code): Code {
    const parameters = [...this.parameters.values()];
    const head = js`function ${name}(${list(parameters.map((each) => each.name))}) {`;
    this.module.kernels.push([head, ...this.lines, js`}`]);
    return js`${name}(${list(parameters.map((each) => each.argument))})`;
  }
}

/** Kernels, then `open(inputs)`, whose body is the set-up. */
export class Module {
  readonly names = new Names();
  readonly setup = new Block(this.names);
  readonly kernels: Code[][] = [];

  /** Generates a kernel, which returns what `body` does, and gives the call of it. */
  kernel<T extends string>(hint: Word<T>, body: (kernel: Kernel) => Hole | undefined): Code {
    const kernel = new Kernel(this);
    const result = body(kernel);
    if (result !== undefined) kernel.run(js`return ${result}`);
    return kernel.declare(this.names.fresh<T>(hint));
  }

  /** The text of a script that leaves `open` in `exports`. */
  source(): string {
    const open = js`exports.open = function ({ constants, tables, keyFilters, memory, room }) {`;
    const lines = [...this.kernels.flat(), open, ...this.setup.lines, js`};`];
    const uses = [...new Set(lines.flatMap((line) => line.uses))].sort();
    const imports = `const { ${uses.join(', ')} } = runtime;`;
    return [imports, ...lines.map((line) => line.text)].join('\n');
  }
}
