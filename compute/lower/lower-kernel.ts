import { type Kernel, kernel } from '../../shared/wasm/assemble.ts';
import {
  block,
  type Code,
  either,
  exit,
  i32,
  jump,
  jumpIf,
  type Label,
  loop,
} from '../../shared/wasm/instructions.ts';
import { lowerAssignment, lowerEffect, lowerValue } from './lower-expression.ts';
import { lowWord, truthOf } from './numbers.ts';
import { type Input, OUT_OF_RANGE, Scope } from './scope.ts';
import { type Expression, refuse, type Statement } from './syntax.ts';

export interface LoweredKernel {
  /** Takes the address of its frame. It gives its count, `OUT_OF_RANGE`, or a key of `failures`. */
  readonly kernel: Kernel;
  /** The text of each call that throws, which is left to JavaScript. */
  readonly failures: ReadonlyMap<number, string>;
}

/** Throws `Unlowerable` unless the kernel has only numbers and arrays of them. */
export function lowerKernel(
  body: Statement,
  inputs: readonly Input[],
  isChecked: boolean,
): LoweredKernel {
  const widths = new Map<string, number>();
  for (;;) {
    const failures = new Map<number, string>();
    let isFinal = false;
    const lowered = kernel((declare, frame) => {
      const scope = new Scope(declare, frame, inputs, widths, isChecked);
      const code = new Statements(scope, failures).lower(body);
      isFinal = !scope.hasWidened;
      return [scope.prologue, code, 0];
    });
    if (isFinal) return { kernel: lowered, failures };
  }
}

class Statements {
  private readonly labels = new Map<string | undefined, Label>();
  /** Those that enclose the current statement, innermost last. */
  private readonly loops: Record<'break' | 'continue', Label>[] = [];

  constructor(
    private readonly scope: Scope,
    private readonly failures: Map<number, string>,
  ) {}

  lower(node: Statement): Code {
    const { scope } = this;
    switch (node.kind) {
      case 'block': {
        const body = () => node.body.map((statement) => this.lower(statement));
        if (!node.label) return body();
        const label = { name: node.label };
        this.labels.set(node.label, label);
        return block(label, body());
      }
      case 'const':
      case 'let':
        return scope.define(node.name, lowerValue(node.value, scope), node.kind === 'const');
      case 'assign':
        return lowerAssignment(node.target, node.operator, lowerValue(node.value, scope), scope);
      case 'effect':
        return lowerEffect(node.value, scope);
      case 'return':
        return exit(lowWord(lowerValue(node.value, scope)));
      case 'fail': {
        const key = OUT_OF_RANGE - 1 - this.failures.size;
        this.failures.set(key, node.call);
        return exit(key);
      }
      case 'if':
        return either(this.test(node.test), [this.lower(node.ifTrue)], [this.lower(node.ifFalse)]);
      case 'for':
        return this.loop(node);
      case 'break':
      case 'continue':
        if (!node.label) return jump(this.loops[this.loops.length - 1][node.kind]);
        return jump((node.kind === 'break' && this.labels.get(node.label)) || refuse(node.kind));
    }
  }

  private test(node: Expression): Code {
    return truthOf(lowerValue(node, this.scope));
  }

  private loop({ start, test, step, body }: Statement & { kind: 'for' }): Code {
    const [end, top, next] = [{ name: 'end' }, { name: 'top' }, { name: 'next' }];
    const first = this.lower(start);
    const leave = jumpIf(i32.isZero(this.test(test)), end);
    this.loops.push({ break: end, continue: next });
    const turn = block(next, this.lower(body));
    this.loops.pop();
    return [first, block(end, loop(top, leave, turn, this.lower(step), jump(top)))];
  }
}
