import type { Runtime } from '../../../shared/runtime/compiled/runtime.ts';

/** A hole takes no string, so users' text has no way into generated code. */
export type Hole = Code | number | bigint | boolean;

const ATOM = /^[\w.]+$/;

class Fragment {
  readonly text: string;
  /** The runtime's names that the text calls. */
  readonly uses: readonly string[];
  /** Whether it keeps its meaning without parentheses, wherever it is put. */
  readonly tight: boolean;

  constructor(text: string, uses: readonly string[] = [], tight = ATOM.test(text)) {
    this.text = text;
    this.uses = uses;
    this.tight = tight;
  }
}

/** A piece of JavaScript. Only this file can make one. */
export type Code = Fragment;

function fragmentOf(hole: Hole): Code {
  if (hole instanceof Fragment) return hole;
  return new Fragment(typeof hole === 'bigint' ? `${hole}n` : String(hole));
}

/** Compound holes are parenthesised; esbuild drops the pairs that are not needed. */
export function js(parts: TemplateStringsArray, ...holes: Hole[]): Code {
  let text = parts[0];
  const uses: string[] = [];
  holes.forEach((hole, index) => {
    const fragment = fragmentOf(hole);
    text += (fragment.tight ? fragment.text : `(${fragment.text})`) + parts[index + 1];
    uses.push(...fragment.uses);
  });
  return new Fragment(text, uses);
}

/** Arguments, or the items of an array or object. */
export function list(items: readonly Hole[]): Code {
  const fragments = items.map(fragmentOf);
  const text = fragments.map((fragment) => fragment.text).join(', ');
  const uses = fragments.flatMap((fragment) => fragment.uses);
  return new Fragment(text, uses, true);
}

/** A runtime function or class by name: `js`${rt.hashText}(${bytes}, ${start}, ${end})``. */
export const rt = new Proxy({} as Readonly<Record<keyof Runtime, Code>>, {
  get: (_, name: string) => new Fragment(name, [name]),
});

/** Admits only a literal type, which no user's text has. */
export type Word<T extends string> = string extends T ? never : T;

/** One of the engine's own words, as a string literal. */
export function word<T extends string>(text: Word<T>): Code {
  return new Fragment(JSON.stringify(text), [], true);
}

/** Gives identifiers that are unique within a module. */
export class Names {
  private readonly counts = new Map<string, number>();

  fresh<T extends string>(hint: Word<T>): Code {
    const count = (this.counts.get(hint) ?? 0) + 1;
    this.counts.set(hint, count);
    return new Fragment(`${hint}_${count}`);
  }
}
