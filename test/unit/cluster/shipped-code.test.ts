import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CodeStore } from '../../../compute/node/code-store.ts';
import { ShippedCode } from '../../../leader/cluster/shipped-code.ts';

const BUDGET = 100;

/** Module `n` is `10 n` long, so that some exceed the whole budget. */
const modulesOf = (numbers) => new Map(numbers.map((n) => [`h${n}`, 'x'.repeat(10 * n)]));

test('code is sent once', () => {
  const shipped = new ShippedCode(BUDGET);
  expect(shipped.deltaFor(modulesOf([1, 2])).add).toEqual(modulesOf([1, 2]));
  expect(shipped.deltaFor(modulesOf([2, 3])).add).toEqual(modulesOf([3]));
});

test('a node always has what its task needs, and stays within its budget', () => {
  const tasks = fc.array(fc.uniqueArray(fc.integer({ min: 1, max: 12 }), { maxLength: 5 }));
  const property = fc.property(tasks, (history) => {
    const shipped = new ShippedCode(BUDGET);
    const store = new CodeStore();
    for (const modules of history.map(modulesOf)) {
      const task = { segments: [...modules.keys()].map((codeHash) => ({ codeHash })) };
      expect(store.modulesFor(task, shipped.deltaFor(modules))).toEqual(modules);
      const held = [...store.modules.values()];
      if (held.length > 1) expect(held.join('').length).toBeLessThanOrEqual(BUDGET);
    }
  });
  fc.assert(property, { seed: 1 });
});
