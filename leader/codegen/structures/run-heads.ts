import { type Code, js } from '../fragments/code.ts';
import type { Driver } from '../tuples/driver.ts';
import { type Rows, rowAt } from '../tuples/rows.ts';
import { notDistinct } from '../values/compare.ts';
import type { Row } from '../values/evaluate.ts';
import { entryOf, loadValid } from '../values/storage.ts';

/** A call that lists in `heads` the positions at which a run of equal keys begins, and counts them. */
export function findRunHeads(driver: Driver, keys: Rows, heads: Code): Code {
  return driver.module.kernel('findHeads', (code) => {
    const count = code.rows(keys.count);
    const found = code.variable('found', 1);
    code.assign(js`${code.share(heads)}[0]`, 0);
    code.forRange('at', { start: 1, end: count }, (at) => {
      const [own, before] = [at, code.constant('before', js`${at} - 1`)].map((position) =>
        rowAt(code, keys.columns, position),
      );
      const same = [...keys.columns.keys()].map((slot) => repeats(own, before, slot));
      code.assign(js`${heads}[${found}]`, at);
      code.run(js`${found} += ${same.reduce((a, b) => js`${a} & ${b}`)} ^ 1`);
    });
    return js`Math.min(${found}, ${count})`;
  });
}

/** Text is not read: it repeats if it is the same entry of a dictionary, or row of a join's table. */
function repeats(own: Row, before: Row, slot: number): Code {
  const { code } = own;
  if (own.locate(slot).ref.class !== 'text') return notDistinct(own.load(slot), before.load(slot));
  const [a, b] = [own, before].map((row) => {
    const { ref, index } = row.locate(slot);
    const [entry, valid] = [entryOf(code, ref, index), loadValid(code, ref, index)];
    return valid ? js`${valid} ? ${entry} : -1` : entry;
  });
  return js`+(${a} === ${b})`;
}
