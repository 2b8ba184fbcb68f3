import {
  type Code,
  I32,
  type Label,
  type Operand,
  push,
  type Token,
  unsigned,
} from './instructions.ts';

/** Reads as its value. */
export type Local = Code & { set(value: Operand): Code; add(amount: Operand): Code };

/** Makes a local of a type, by default `I32`. It starts at zero. */
export type Declare = (type?: number) => Local;

/** A function of 32-bit integers that gives one. */
export interface Kernel {
  readonly parameters: number;
  /** The types of its other locals. */
  readonly locals: readonly number[];
  readonly body: Code;
}

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const END = 0x0b;
/** Of an imported memory of any size. A shared one must state a greatest. */
const LIMITS = { private: [0, 0], shared: [3, 0, ...unsigned(1 << 16)] };

export type Sharing = keyof typeof LIMITS;

function localAt(index: number): Local {
  const place = unsigned(index);
  const get = [0x20, place];
  const set = (value: Operand) => [push(value), 0x21, place];
  return Object.assign(get, { set, add: (amount: Operand) => set([push(get, amount), 0x6a]) });
}

/** `write` takes a way to declare locals, and then the parameters. Its last item is the result. */
export function kernel(write: (declare: Declare, ...parameters: Local[]) => Operand[]): Kernel {
  const parameters = write.length - 1;
  const locals: number[] = [];
  const declare = (type = I32) => localAt(parameters + locals.push(type) - 1);
  const body = write(declare, ...Array.from({ length: parameters }, (_, index) => localAt(index)));
  return { parameters, locals, body: push(...body) };
}

const isNested = (token: Token | Code): token is Code => Array.isArray(token);

function flatten(code: Code, bytes: number[] = [], open: Label[] = []): number[] {
  for (let at = 0; at < code.length; at++) {
    const token = code[at];
    if (typeof token === 'number') bytes.push(token);
    else if (isNested(token)) flatten(token, bytes, open);
    else if (token === 'leave') {
      open.pop();
      bytes.push(END);
    } else if ('enter' in token) open.push(token.enter);
    else flatten(unsigned(open.length - 1 - open.indexOf(token.target)), bytes);
  }
  return bytes;
}

/** As `flat` does, but many times as fast: each thread assembles its kernels while a query waits. */
const concat = (parts: readonly (number | number[])[]) => ([] as number[]).concat(...parts);
const list = (items: readonly (number | number[])[]) => concat([unsigned(items.length), ...items]);
const sized = (bytes: number[]) => unsigned(bytes.length).concat(bytes);
const text = (name: string) => list([...Buffer.from(name)]);
const section = (id: number, items: number[][]) => concat([id, sized(list(items))]);

/** A module that exports the kernels by name, and imports `kernels.memory`. */
export function assemble(kernels: Readonly<Record<string, Kernel>>, sharing: Sharing): Uint8Array {
  const all = Object.values(kernels);
  const typeOf = ({ parameters }: Kernel) => [0x60, ...list(Array(parameters).fill(I32)), 1, I32];
  const codeOf = ({ locals, body }: Kernel) =>
    sized(concat([list(locals.map((type) => [1, type])), flatten(body), END]));
  const functions = all.map((_, index) => [index]);
  const exports = Object.keys(kernels).map((name, index) => [...text(name), 0, index]);
  return Uint8Array.from(
    concat([
      HEADER,
      section(SECTIONS.type, all.map(typeOf)),
      section(SECTIONS.import, [[...text('kernels'), ...text('memory'), 2, ...LIMITS[sharing]]]),
      section(SECTIONS.function, functions),
      section(SECTIONS.export, exports),
      section(SECTIONS.code, all.map(codeOf)),
    ]),
  );
}
