import type { Declare, Local } from '../../shared/wasm/assemble.ts';
import { type Code, exit, F64, f64, I64, i32, when } from '../../shared/wasm/instructions.ts';
import { ELEMENTS, type Elements, INPUT_BYTES, isArrayKind, type Kind } from './inputs.ts';
import { DOUBLE, literal, lowWord, made, type Num, typeOf, WORD, widened } from './numbers.ts';
import { refuse } from './syntax.ts';

/** What a kernel gives if an index is outside its array. */
export const OUT_OF_RANGE = -1;
/** Of a variable that is assigned more than a word. It leaves room for a few sums. */
const LONG = 48;

export interface Input {
  readonly name: string;
  readonly kind: Kind;
}

export interface Variable extends Num {
  readonly code: Local;
}

export interface ArrayRef {
  readonly elements: Elements;
  readonly address: Local;
  readonly length: Local;
}

/** The names of one kernel, as the locals of a function. */
export class Scope {
  /** Loads the inputs. */
  readonly prologue: Code[] = [];
  /** A variable has proved too narrow, so the code is wrong and must be made again. */
  hasWidened = false;
  private readonly variables = new Map<string, Variable>();
  private readonly arrays = new Map<string, ArrayRef>();
  private readonly kinds = new Map<string, Kind>();

  /** `widths` has the variables that are known to need more than a word. */
  constructor(
    private readonly declare: Declare,
    frame: Local,
    inputs: readonly Input[],
    private readonly widths: Map<string, number>,
    private readonly isChecked: boolean,
  ) {
    const fetch = (load: typeof i32.load, offset: number, type?: number) => {
      const local = declare(type);
      this.prologue.push(local.set(load(frame, offset)));
      return local;
    };
    for (const [index, { name, kind }] of inputs.entries()) {
      const at = index * INPUT_BYTES;
      this.kinds.set(name, kind);
      if (kind === 'word') this.name(name, fetch(i32.load, at), WORD);
      else if (kind === 'double') this.name(name, fetch(f64.load, at, F64), DOUBLE);
      else if (isArrayKind(kind)) {
        const [address, length] = [fetch(i32.load, at), fetch(i32.load, at + 4)];
        this.arrays.set(name, { elements: ELEMENTS[kind], address, length });
      }
    }
  }

  kindOf(name: string): Kind {
    return this.kinds.get(name) ?? refuse(name);
  }

  variable(name: string): Variable {
    return this.variables.get(name) ?? refuse(name);
  }

  array(name: string): ArrayRef {
    return this.arrays.get(name) ?? refuse(name);
  }

  define(name: string, value: Num, isConstant: boolean): Code {
    const bits = isConstant ? value.bits : (this.widths.get(name) ?? WORD);
    this.name(name, this.declare(typeOf(bits)), bits);
    return this.assign(name, value);
  }

  assign(name: string, value: Num): Code {
    const { code: local, bits } = this.variable(name);
    if (value.bits <= bits) return local.set(widened(value, typeOf(bits)));
    const needed = value.bits <= LONG ? LONG : DOUBLE;
    this.widths.set(name, Math.max(needed, this.widths.get(name) ?? 0));
    this.hasWidened = true;
    return [];
  }

  /** Evaluates `value` once, for a result that uses it more often. */
  using(value: Num, use: (value: Num) => Num): Num {
    if (value.literal !== undefined) return use(value);
    const local = this.declare(typeOf(value.bits));
    const result = use(made(local, value.bits));
    return made([local.set(value.code), result.code], result.bits, value, result);
  }

  long(): Local {
    return this.declare(I64);
  }

  word(): Local {
    return this.declare();
  }

  read(name: string, index: Num): Num {
    const kind = this.kinds.get(name);
    if (kind === 'ones') return literal(1);
    if (kind === 'sequence') return index;
    const array = this.array(name);
    const { load, bits } = array.elements;
    return { code: load(this.addressOf(array, index)), bits, isPure: false };
  }

  write(name: string, index: Num, value: Num): Code {
    const array = this.array(name);
    const { store, bits } = array.elements;
    const stored = bits === DOUBLE ? widened(value, F64) : lowWord(value);
    return store(this.addressOf(array, index), stored);
  }

  addressOf({ elements, address, length }: ArrayRef, index: Num): Code {
    const at = (place: Code) => i32.add(address, i32.shl(place, elements.sizeBits));
    if (!this.isChecked) return at(lowWord(index));
    const place = this.declare();
    return [place.set(lowWord(index)), when(i32.ge(place, length), exit(OUT_OF_RANGE)), at(place)];
  }

  private name(name: string, local: Local, bits: number): void {
    this.variables.set(name, { code: local, bits, isPure: true });
  }
}
