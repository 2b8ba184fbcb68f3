import { DESK_LISTS } from '../../../shared/runtime/compiled/desk.ts';
import { RUNTIME } from '../../../shared/runtime/compiled/runtime.ts';
import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import { Block } from './block.ts';
import { type Code, type Hole, js, list, Names, rt, type Word } from './code.ts';

/** Not a property, nor one of the module's own names, which end in a count. */
const FREE_NAME = /(?<!\w|[^.]\.)[A-Za-z]\w*\b(?<!_\d+)/g;

/**
 * A hot function at the top level of its module. It closes over nothing of a run, whose arrays
 * and constants are its arguments, so its machine code serves every later run.
 */
export class Kernel extends Block {
  readonly module: Module;
  private readonly parameters = new Map<string, { name: Code; argument: Code }>();
  private count: Code | undefined;

  constructor(module: Module) {
    super(module.names);
    this.module = module;
  }

  /** Makes an expression of the caller's scope visible here. It is evaluated at each call. */
  parameter<T extends string>(hint: Word<T>, argument: Code): Code {
    if (this.module.isAtTopLevel(argument)) return argument;
    const known = this.parameters.get(argument.text);
    if (known) return known.name;
    const name = this.names.fresh<T>(hint);
    this.parameters.set(argument.text, { name, argument });
    return name;
  }

  /** The number of its rows. It is the first parameter, so that a slice can tell a hot kernel. */
  rows(count: Code): Code {
    this.count = this.parameter('count', count);
    return this.count;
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
    if (!this.module.isAtTopLevel(name)) this.parameters.set(name.text, { name, argument: name });
    return name;
  }

  /** Adds the finished function to its module, and gives the call of it. */
  declare(name: Code): Code {
    const isCount = ({ name }: { name: Code }) => Number(name === this.count);
    const parameters = [...this.parameters.values()].sort((a, b) => isCount(b) - isCount(a));
    if (this.count) this.module.loops.push(name);
    const head = js`function ${name}(${list(parameters.map((each) => each.name))}) {`;
    this.module.kernels.push([head, ...this.lines, js`}`]);
    return js`${name}(${list(parameters.map((each) => each.argument))})`;
  }
}

/** Lists on the desk, kernels, then `open(inputs)`, whose body is the set-up. */
export class Module {
  readonly names = new Names();
  readonly setup = new Block(this.names);
  readonly kernels: Code[][] = [];
  /** The names of the kernels that go through rows. */
  readonly loops: Code[] = [];
  private readonly top = new Block(this.names);
  private readonly topNames = new Map([[rt.FIRST_ROWS.text, rt.FIRST_ROWS]]);
  private batchLists = 0;
  private hasMask = false;

  isAtTopLevel({ text }: Code): boolean {
    return this.topNames.has(text);
  }

  /** An array with an index for each row of a batch. */
  batchList<T extends string>(hint: Word<T>): Code {
    return this.batchLists < DESK_LISTS
      ? this.atTopLevel<T>(hint, js`${rt.batchList}(${this.batchLists++})`)
      : this.setup.constant<T>(hint, js`memory.allocate(Int32Array, ${BATCH_ROWS})`);
  }

  /** For the rows of the segment's one mask. */
  maskList(): Code {
    this.hasMask = true;
    return this.atTopLevel('listed', js`${rt.maskList}()`);
  }

  /** Call once all the lists are made. */
  seat(): Code {
    return js`new ${rt.Seat}(${this.batchLists}, ${this.hasMask}, memory)`;
  }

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
    const loops = list(this.loops);
    const tiers = js`[${loops}] = tiered([${loops}], { ${list([...this.topNames.values()])} });`;
    const lines = [
      ...this.top.lines,
      ...this.kernels.flat(),
      tiers,
      open,
      ...this.setup.lines,
      js`};`,
    ];
    const body = lines.map((line) => line.text).join('\n');
    const uses = [...new Set(body.match(FREE_NAME))].filter((name) => Object.hasOwn(RUNTIME, name));
    return `const { ${uses.sort().join(', ')} } = runtime;\n${body}`;
  }

  private atTopLevel<T extends string>(hint: Word<T>, value: Code): Code {
    const name = this.top.constant<T>(hint, value);
    this.topNames.set(name.text, name);
    return name;
  }
}
