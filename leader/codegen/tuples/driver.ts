import type { Shape } from '../../../shared/types/value-class.ts';
import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import { Block } from '../fragments/block.ts';
import { type Code, type Hole, js, rt, type Word, word } from '../fragments/code.ts';
import type { Kernel, Module } from '../fragments/module.ts';
import type { VectorRef } from '../values/storage.ts';

/** The body of a generator function that calls kernels, batch by batch, and yields between. */
export class Driver extends Block {
  readonly module: Module;

  constructor(module: Module) {
    super(module.names);
    this.module = module;
  }

  /** Generates a kernel, and calls it here. */
  call<T extends string>(hint: Word<T>, body: (kernel: Kernel) => void): void {
    this.run(
      this.module.kernel<T>(hint, (kernel) => {
        body(kernel);
        return undefined;
      }),
    );
  }

  /** The same for a kernel that returns a number of rows. */
  count<T extends string>(hint: Word<T>, body: (kernel: Kernel) => Hole): Code {
    return this.constant('count', this.module.kernel<T>(hint, body));
  }

  /** Cuts a run of rows into batches, and lets the caller pause after each. */
  forEachBatch(start: Hole, end: Code, body: (first: Code, count: Code) => void): void {
    this.forRange('first', { start, end, step: BATCH_ROWS }, (first) => {
      body(first, this.constant('count', js`Math.min(${BATCH_ROWS}, ${end} - ${first})`));
      this.run(js`yield`);
    });
  }

  /** An array with an index for each row of a batch, kept for the whole run. */
  indexes<T extends string>(hint: Word<T>): Code {
    return this.module.batchList<T>(hint);
  }

  /** A vector with room for one batch, kept for the whole run. */
  scratch({ class: valueClass, nullable }: Shape): VectorRef {
    const column = js`${rt.batchColumn}(${word(valueClass)}, ${nullable}, memory)`;
    const vector = this.module.setup.constant('computed', column);
    return { class: valueClass, nullable, vector, written: true };
  }
}
