import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { type Candidates, type Chains, PAIRS_PER_CALL, tableOf } from '../structures/join-table.ts';
import { columnAt, rowAt } from '../tuples/rows.ts';
import { evaluate } from '../values/evaluate.ts';
import { storeValue } from '../values/storage.ts';
import { booleanValue, isTrue } from '../values/value.ts';
import type { Pairing } from './pairing.ts';

/** The place in a chain that stands for "not begun". */
export const UNSTARTED = -1;

/** Where a kernel is among its candidates and their chains, kept between its calls. */
class Cursor {
  readonly candidate: Code;
  readonly match: Code;
  readonly found: Code;
  readonly emitted: Code;
  readonly budget: Code;
  private readonly code: Kernel;
  private readonly saved: Code;

  constructor(code: Kernel, saved: Code) {
    this.code = code;
    this.saved = code.share(saved);
    this.candidate = code.variable('candidate', js`${saved}[0]`);
    this.match = code.variable('match', js`${saved}[1]`);
    this.found = code.variable('found', js`${saved}[2]`);
    this.emitted = code.variable('emitted', 0);
    this.budget = code.variable('budget', PAIRS_PER_CALL);
  }

  save(): void {
    for (const [index, part] of [this.candidate, this.match, this.found].entries()) {
      this.code.assign(js`${this.saved}[${index}]`, part);
    }
  }
}

interface Walk {
  readonly pairing: Pairing;
  readonly chains: Chains;
  readonly candidates: Candidates;
}

/** A kernel that goes on from the `saved` cursor until its output is full, and gives that count. */
export function walkChains(code: Kernel, walk: Walk, saved: Code): Code {
  const cursor = new Cursor(code, saved);
  const end = code.rows(walk.candidates.count);
  code.breakable((pause) => {
    code.nest(js`for (; ${cursor.candidate} < ${end}; ${cursor.candidate}++)`, () => {
      joinRow(code, walk, cursor, (condition) => code.when(condition, () => code.run(pause)));
      code.assign(cursor.match, UNSTARTED);
    });
  });
  cursor.save();
  return cursor.emitted;
}

function joinRow(
  code: Kernel,
  { pairing, chains, candidates }: Walk,
  cursor: Cursor,
  pauseIf: (condition: Code) => void,
): void {
  const { step, keys, stopsAtFirst } = pairing;
  const { onMatch, afterChain, flagsTable } = pairing.behaviour;
  const onlyFlags = onMatch === 'nothing' && !step.condition;
  const slot = step.matchedBefore;
  const before =
    slot === undefined ? undefined : { slot, ...columnAt(pairing.input.columns, slot) };
  const { candidate, match, found, emitted } = cursor;
  const position = code.constant('position', candidates.position(code, candidate));
  const pair = pairing.pairAt(code, position, match);
  const emit = () => {
    pairing.put(pair, emitted, found);
    code.run(js`${emitted}++`);
  };
  const flagOf = (row: Code) => pairing.flagOf(code, row);
  // A key's first row waits in `found` and is flagged last. Its flag thus tells that all are, even
  // after a walk that was stopped, and a frequent key is walked once.
  const flagKeyOnce = () => {
    code.when(js`${found} !== 0`, () => code.assign(flagOf(match), 1));
    code.when(js`${found} === 0`, () => {
      code.when(js`${flagOf(match)} !== 0`, () => code.run(js`break`));
      code.assign(found, match);
    });
  };
  const onPair = () => {
    if (step.type === 'single') code.when(found, () => code.run(js`${rt.failSecondRow}()`));
    code.assign(found, 1);
    if (flagsTable) code.assign(flagOf(match), 1);
    if (onMatch === 'emit' || onMatch === 'emitOnce') emit();
    if (stopsAtFirst) {
      code.assign(match, 0);
      code.run(js`break`);
    }
  };

  code.when(js`${match} === ${UNSTARTED}`, () => {
    code.assign(match, candidates.firstMatch(code, candidate));
    code.assign(found, before ? pair.load(before.slot).parts[0] : 0);
    if (before && stopsAtFirst) code.when(found, () => code.assign(match, 0));
  });
  code.nest(js`for (; ${match} !== 0; ${match} = ${chains.next(code, match)})`, () => {
    pauseIf(js`${emitted} === ${BATCH_ROWS} || --${cursor.budget} === 0`);
    chains.whenKeysMatch(rowAt(code, keys.columns, position), pair, () => {
      if (step.condition) code.when(isTrue(evaluate(step.condition, pair)), onPair);
      else if (onlyFlags) flagKeyOnce();
      else onPair();
    });
  });
  if (onlyFlags) code.when(js`${found} !== 0`, () => code.assign(flagOf(found), 1));
  if (before) storeValue(code, before, pair.indexIn(before.frame), booleanValue(found));
  if (afterChain === 'never') return;
  const isDue = afterChain === 'always' ? js`true` : js`${found} === 0`;
  const more = before && code.parameter('more', js`+${tableOf(step)}.hasMoreBlocks`);
  code.when(more ? js`${more} === 0 && ${isDue}` : isDue, () => {
    pauseIf(js`${emitted} === ${BATCH_ROWS}`);
    emit();
  });
}
