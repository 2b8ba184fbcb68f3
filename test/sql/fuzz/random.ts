import { createHash } from 'node:crypto';

/** A small linear congruential generator. The same seed words always give the same choices. */
export class Random {
  private state: number;

  constructor(...seed: (string | number)[]) {
    this.state = createHash('sha256').update(seed.join()).digest().readUInt32LE();
  }

  /** From 0 up to, but not with, `bound`. */
  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.below(1000) < probability * 1000;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }

  several<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }

  /** Tries options until one gives a value. At least one must be able to. */
  oneOf<T>(options: readonly (() => T | undefined | false)[]): T {
    for (;;) {
      const value = this.pick(options)();
      if (value) return value;
    }
  }
}
