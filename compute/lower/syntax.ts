// The part of JavaScript that a lowered kernel may use.

export type Expression =
  | { readonly kind: 'number'; readonly value: number }
  /** With its dots, as in `Math.abs` or `heads.length`. */
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'element'; readonly array: string; readonly index: Expression }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | { readonly kind: 'prefix'; readonly operator: string; readonly operand: Expression }
  | {
      readonly kind: 'count';
      readonly name: string;
      readonly by: 1 | -1;
      readonly isPrefix: boolean;
    }
  | {
      readonly kind: 'binary';
      readonly operator: string;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: 'conditional';
      readonly test: Expression;
      readonly ifTrue: Expression;
      readonly ifFalse: Expression;
    };

export type Statement =
  | { readonly kind: 'block'; readonly label?: string; readonly body: readonly Statement[] }
  | { readonly kind: 'const' | 'let'; readonly name: string; readonly value: Expression }
  /** The operator is empty for a plain `=`. */
  | {
      readonly kind: 'assign';
      readonly target: Expression;
      readonly operator: string;
      readonly value: Expression;
    }
  | { readonly kind: 'effect' | 'return'; readonly value: Expression }
  /** A call that throws, as text. It names no variable. */
  | { readonly kind: 'fail'; readonly call: string }
  | { readonly kind: 'break' | 'continue'; readonly label?: string }
  | {
      readonly kind: 'if';
      readonly test: Expression;
      readonly ifTrue: Statement;
      readonly ifFalse: Statement;
    }
  | {
      readonly kind: 'for';
      readonly start: Statement;
      readonly test: Expression;
      readonly step: Statement;
      readonly body: Statement;
    };

/** The kernel does something that only JavaScript can. */
export class Unlowerable extends Error {}

export function refuse(what: string): never {
  throw new Unlowerable(what);
}
