import type { Runtime } from '../../../shared/runtime/compiled/runtime.ts';

/** A hole takes no string, so users' text has no way into generated code. */
export type Hole = Code | number | bigint | boolean;

const ATOM = /^[\w.]+$/;
const IN_ATOM = /^[\w.]*$/;

class Fragment {
  readonly text: string;
  /** Whether it keeps its meaning without parentheses, wherever it is put. */
  readonly tight: boolean;

  constructor(text: string, tight: boolean) {
    this.text = text;
    this.tight = tight;
  }
}

/** A piece of JavaScript. Only this file can make one. */
export type Code = Fragment;

function fragmentOf(hole: Hole): Code {
  if (hole instanceof Fragment) return hole;
  const text = typeof hole === 'bigint' ? `${hole}n` : String(hole);
  return new Fragment(text, ATOM.test(text));
}

/** Compound holes are parenthesised; esbuild drops the pairs that are not needed. */
export function js(parts: TemplateStringsArray, ...holes: Hole[]): Code {
  let text = parts[0];
  // Judged part by part: a look at the whole would copy it, at every level of a large expression.
  let tight = IN_ATOM.test(text);
  for (let at = 0; at < holes.length; at++) {
    const hole = fragmentOf(holes[at]);
    text += (hole.tight ? hole.text : `(${hole.text})`) + parts[at + 1];
    tight &&= IN_ATOM.test(parts[at + 1]) && ATOM.test(hole.text);
  }
  return new Fragment(text, tight && text !== '');
}

/** Arguments, or the items of an array or object. */
export function list(items: readonly Hole[]): Code {
  return new Fragment(items.map((item) => fragmentOf(item).text).join(', '), true);
}

/** A runtime function or class by name: `js`${rt.hashText}(${bytes}, ${start}, ${end})``. */
export const rt = new Proxy({} as Readonly<Record<keyof Runtime, Code>>, {
  get: (_, name: string) => new Fragment(name, true),
});

/** Admits only a literal type, which no user's text has. */
export type Word<T extends string> = string extends T ? never : T;

/** One of the engine's own words, as a string literal. */
export function word<T extends string>(text: Word<T>): Code {
  return new Fragment(JSON.stringify(text), true);
}

/** Gives identifiers that are unique within a module. */
export class Names {
  private readonly counts = new Map<string, number>();

  fresh<T extends string>(hint: Word<T>): Code {
    const count = (this.counts.get(hint) ?? 0) + 1;
    this.counts.set(hint, count);
    return new Fragment(`${hint}_${count}`, true);
  }
}
