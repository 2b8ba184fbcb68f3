import type { ProbeStep } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { chainsOf, type Shortcut } from '../structures/join-table.ts';
import { forEachRow, type Rows } from '../tuples/rows.ts';
import { evaluate } from '../values/evaluate.ts';
import { isTrue } from '../values/value.ts';
import type { StepContext } from './operator.ts';
import { Pairing } from './pairing.ts';
import { UNSTARTED, walkChains } from './walk-chains.ts';

/** Joins a batch to a table. One batch in may make many out, so the kernel is resumable. */
export function probe(step: ProbeStep, input: Rows, context: StepContext): void {
  const { driver } = context;
  const { module } = driver;
  const pairing = new Pairing(step, input, context);
  const chains = chainsOf(step);
  const shortcut = step.matchedBefore === undefined ? chains.shortcut : undefined;
  const isShort =
    shortcut && driver.constant('isShort', shortcut.holds(pairing.stopsAtFirst && !step.condition));
  const keepAll = pairing.behaviour.afterChain !== 'never';
  const candidates = chains.lookUp(driver, pairing.keys, keepAll, isShort);

  const saved = module.setup.constant('cursor', js`memory.allocate(Int32Array, 3).fill(0)`);
  const hasMore = js`${saved}[0] < ${candidates.count}`;
  driver.assign(js`${saved}[0]`, 0);
  driver.assign(js`${saved}[1]`, UNSTARTED);
  driver.nest(js`while (${hasMore})`, () => {
    const count = driver.variable('count', 0);
    const walk = () =>
      driver.assign(
        count,
        module.kernel('join', (code) => walkChains(code, { pairing, chains, candidates }, saved)),
      );
    const atOnce = (way: Shortcut) => {
      driver.assign(
        count,
        module.kernel('joinAtOnce', (code) => joinAtOnce(code, pairing, way)),
      );
      driver.assign(js`${saved}[0]`, candidates.count);
    };
    if (shortcut && isShort) driver.when(isShort, () => atOnce(shortcut), walk);
    else walk();
    driver.when(js`${count} > 0`, () =>
      context.consume(driver, { count, columns: pairing.output }),
    );
    driver.when(hasMore, () => driver.run(js`yield`));
  });
}

/** Where a row has one candidate, or needs only one, there is no chain to walk. */
function joinAtOnce(code: Kernel, pairing: Pairing, { headOf }: Shortcut): Code {
  const { condition } = pairing.step;
  const { onMatch, afterChain, flagsTable } = pairing.behaviour;
  const emitted = code.variable('emitted', 0);
  forEachRow(code, pairing.keys, (keys, position) => {
    const match = code.variable('match', headOf(keys));
    const pair = pairing.pairAt(code, position, match);
    if (condition) {
      code.when(js`${match} !== 0`, () =>
        code.run(js`${match} &= 0 - ${isTrue(evaluate(condition, pair))}`),
      );
    }
    const found = code.constant('found', js`+(${match} !== 0)`);
    if (flagsTable) code.when(found, () => code.assign(pairing.flagOf(code, match), 1));
    if (onMatch === 'nothing') return;
    pairing.put(pair, emitted, found);
    const unmatched = onMatch === 'stop' ? js`${found} ^ 1` : 1;
    code.run(js`${emitted} += ${{ never: found, unmatched, always: 1 }[afterChain]}`);
  });
  return emitted;
}
