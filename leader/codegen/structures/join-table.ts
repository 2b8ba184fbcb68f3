import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import type { ProbeStep } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Driver } from '../tuples/driver.ts';
import {
  type BatchColumn,
  type Columns,
  type Frame,
  forEachRow,
  type Rows,
} from '../tuples/rows.ts';
import { equal, notDistinct } from '../values/compare.ts';
import type { Row } from '../values/evaluate.ts';
import { hashKeys } from '../values/hash.ts';
import { asNumber } from '../values/scalar.ts';
import { whenValid } from '../values/value.ts';

/** Pairs that a kernel may try before it lets its slice look at the stop flag. */
export const PAIRS_PER_CALL = BATCH_ROWS * 64;

/** The rows of a batch that are worth walking a chain for. */
export interface Candidates {
  readonly count: Code;
  position(code: Kernel, candidate: Code): Code;
  firstMatch(code: Kernel, candidate: Code): Code;
}

/** A way to a row's one candidate that needs no comparison of keys. */
export interface Shortcut {
  /** Whether the table allows it. It may have more candidates if the `firstWillDo`. */
  holds(firstWillDo: boolean): Code;
  /** That row of the table, or 0. */
  headOf(keys: Row): Code;
}

/** The build side of a join, as chains of rows. Row 0 ends a chain. */
export interface Chains {
  /** `keepAll` keeps the rows without a chain too. It does no work if `unless` holds. */
  lookUp(driver: Driver, keys: Rows, keepAll: boolean, unless?: Code): Candidates;
  readonly shortcut?: Shortcut;
  next(code: Kernel, match: Code): Code;
  /** Runs `body` if a row of a chain has the probe's keys. */
  whenKeysMatch(keys: Row, pair: Row, body: () => void): void;
}

export function tableOf(step: ProbeStep): Code {
  return js`tables[${step.table}]`;
}

export function tableColumns(step: ProbeStep, frame: Frame): Columns {
  return new Map(
    step.columns.map(({ slot, ...shape }, index): [number, BatchColumn] => [
      slot,
      { ...shape, vector: js`${tableOf(step)}.columns[${index}]`, written: false, frame },
    ]),
  );
}

export function chainsOf(step: ProbeStep): Chains {
  return step.keys.length > 0 ? hashChains(step) : oneChain(step);
}

/** A nested loop: every row is a candidate for every other. */
function oneChain(step: ProbeStep): Chains {
  const next = (code: Kernel, match: Code) =>
    js`${match} < ${code.parameter('rows', js`${tableOf(step)}.rows`)} ? ${match} + 1 : 0`;
  return {
    shortcut: {
      holds: (firstWillDo) => js`${firstWillDo} || ${tableOf(step)}.rows <= 1`,
      headOf: ({ code }) => next(code, js`0`),
    },
    lookUp: (_driver, keys) => ({
      count: keys.count,
      position: (_code, candidate) => candidate,
      firstMatch: (code) => next(code, js`0`),
    }),
    next,
    whenKeysMatch: (_keys, _pair, body) => body(),
  };
}

// Direct indexing is a flag at run time, not another module: a filter's literals can change how
// dense the keys are, and must not cost a compile.
function hashChains(step: ProbeStep): Chains {
  const table = tableOf(step);
  const shortcut: Shortcut = {
    holds: (firstWillDo) => js`${table}.direct && (${firstWillDo} || ${table}.unique)`,
    headOf: (keys) => headOf(step, keys, true),
  };

  return {
    shortcut: step.mayIndexDirectly ? shortcut : undefined,

    // A pass of its own, free of dependent loads, so that its cache misses overlap.
    lookUp(driver, keys, keepAll, unless) {
      const positions = driver.indexes('candidates');
      const heads = driver.indexes('heads');
      const call = driver.module.kernel('lookUp', (code) => {
        const found = code.variable('found', 0);
        forEachRow(code, keys, (row, position) => {
          const head = headOf(step, row);
          code.assign(js`${code.share(positions)}[${found}]`, position);
          code.assign(js`${code.share(heads)}[${found}]`, head);
          code.run(js`${found} += ${keepAll ? 1 : js`+(${head} !== 0)`}`);
        });
        return found;
      });
      return {
        count: driver.constant('count', unless ? js`${unless} ? 1 : ${call}` : call),
        position: (code, candidate) => js`${code.share(positions)}[${candidate}]`,
        firstMatch: (code, candidate) => js`${code.share(heads)}[${candidate}]`,
      };
    },

    next(code, match) {
      const unique = code.parameter('unique', js`+${table}.unique`);
      return js`${unique} === 1 ? 0 : ${code.parameter('next', js`${table}.next`)}[${match}]`;
    },

    whenKeysMatch(keys, pair, body) {
      const { code } = pair;
      code.breakable((skip) => {
        const compare = () => {
          for (const [index, key] of step.keys.entries()) {
            const same = (key.nullsMatch ? notDistinct : equal)(
              keys.load(index),
              pair.load(key.build),
            );
            code.when(js`${same} === 0`, () => code.run(skip));
          }
        };
        if (step.mayIndexDirectly) code.when(js`!${isDirect(code, table)}`, compare);
        else compare();
        body();
      });
    },
  };
}

function isDirect(code: Kernel, table: Code): Code {
  return js`${code.parameter('direct', js`+${table}.direct`)} === 1`;
}

function headAt(code: Kernel, table: Code, place: Code, head: Code): void {
  const heads = code.parameter('heads', js`${table}.heads`);
  const slot = code.constant('slot', js`${place} - ${code.parameter('base', js`${table}.base`)}`);
  code.when(js`${slot} >= 0 && ${slot} < ${heads}.length`, () => {
    code.assign(head, js`${heads}[${slot} | 0]`);
  });
}

function consecutiveHeadAt(code: Kernel, table: Code, key: Code, head: Code): void {
  const slot = code.constant('slot', js`${key} - ${code.parameter('base', js`${table}.base`)}`);
  code.when(js`${slot} >= 0 && ${slot} < ${code.parameter('rows', js`${table}.rows`)}`, () => {
    code.assign(head, js`(${slot} + 1) | 0`);
  });
}

function rankedHeadAt(code: Kernel, table: Code, key: Code, head: Code): void {
  const bits = code.parameter('bits', js`${table}.bits`);
  const bit = code.constant('bit', js`${key} - ${code.parameter('base', js`${table}.base`)}`);
  const span = code.parameter('span', js`${table}.bits.length * 32`);
  code.when(js`${bit} >= 0 && ${bit} < ${span}`, () => {
    const word = code.constant('word', js`${bits}[${bit} >>> 5]`);
    code.when(js`(${word} >>> ${bit}) & 1`, () => {
      const before = js`${code.parameter('ranks', js`${table}.ranks`)}[${bit} >>> 5]`;
      const rank = js`${before} + ${rt.countOnes}(${word} & ~(-1 << ${bit}))`;
      code.assign(head, js`${code.parameter('heads', js`${table}.heads`)}[${rank}]`);
    });
  });
}

function headOf(step: ProbeStep, row: Row, knownDirect = false): Code {
  const { code } = row;
  const table = tableOf(step);
  const keys = step.keys.map((_, index) => row.load(index));
  const head = code.variable('head', 0);
  const byHash = () =>
    headAt(
      code,
      table,
      js`${hashKeys(keys)} >>> ${code.parameter('shift', js`${table}.shift`)}`,
      head,
    );
  const withoutIndex = () =>
    code.when(
      js`${code.parameter('consecutive', js`+${table}.consecutive`)} === 1`,
      () => consecutiveHeadAt(code, table, asNumber(keys[0]), head),
      () => rankedHeadAt(code, table, asNumber(keys[0]), head),
    );
  const byKey = () =>
    code.when(
      js`${code.parameter('indexed', js`+!(${table}.consecutive || ${table}.ranks.length > 0)`)} === 1`,
      () => headAt(code, table, asNumber(keys[0]), head),
      withoutIndex,
    );
  const mustBeValid = keys.filter((_, index) => !step.keys[index].nullsMatch);
  whenValid(code, mustBeValid, () => {
    if (knownDirect) byKey();
    else if (step.mayIndexDirectly) code.when(isDirect(code, table), byKey, byHash);
    else byHash();
  });
  return head;
}
