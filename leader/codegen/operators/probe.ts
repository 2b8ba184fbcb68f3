import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import type { JoinKind } from '../../plan/plan.ts';
import type { ProbeStep } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { chainsOf, PAIRS_PER_CALL, tableColumns, tableOf } from '../structures/join-table.ts';
import { asRows, materialize } from '../tuples/materialize.ts';
import { columnAt, type Frame, forEachRow, type Rows, rowAt } from '../tuples/rows.ts';
import { Survivors } from '../tuples/survivors.ts';
import { evaluate, type Row } from '../values/evaluate.ts';
import { storeValue } from '../values/storage.ts';
import { booleanValue, isTrue } from '../values/value.ts';
import type { StepContext } from './operator.ts';

interface Behaviour {
  /** Output each matching pair; or the first only; or none, stopping at the first; or go on. */
  readonly onMatch: 'emit' | 'emitOnce' | 'stop' | 'nothing';
  /** When a row is output after its chain, beside the table's NULL row. */
  readonly afterChain: 'never' | 'unmatched' | 'always';
  /** The table's rows are output by a later segment, according to these flags. */
  readonly flagsTable?: true;
}

const BEHAVIOURS: Readonly<Record<JoinKind, Behaviour>> = {
  inner: { onMatch: 'emit', afterChain: 'never' },
  left: { onMatch: 'emit', afterChain: 'unmatched' },
  single: { onMatch: 'emit', afterChain: 'unmatched' },
  right: { onMatch: 'emit', afterChain: 'never', flagsTable: true },
  full: { onMatch: 'emit', afterChain: 'unmatched', flagsTable: true },
  semi: { onMatch: 'emitOnce', afterChain: 'never' },
  anti: { onMatch: 'stop', afterChain: 'unmatched' },
  mark: { onMatch: 'stop', afterChain: 'always' },
  rightSemi: { onMatch: 'nothing', afterChain: 'never', flagsTable: true },
  rightAnti: { onMatch: 'nothing', afterChain: 'never', flagsTable: true },
};

/** The place in a chain that stands for "not begun". */
const UNSTARTED = -1;

/** Where a kernel is among its candidates and their chains, kept between its calls. */
class Cursor {
  readonly candidate: Code;
  readonly match: Code;
  readonly found: Code;
  readonly emitted: Code;
  private readonly code: Kernel;
  private readonly saved: Code;

  constructor(code: Kernel, saved: Code) {
    this.code = code;
    this.saved = code.share(saved);
    this.candidate = code.variable('candidate', js`${saved}[0]`);
    this.match = code.variable('match', js`${saved}[1]`);
    this.found = code.variable('found', js`${saved}[2]`);
    this.emitted = code.variable('emitted', 0);
  }

  save(): void {
    for (const [index, part] of [this.candidate, this.match, this.found].entries()) {
      this.code.assign(js`${this.saved}[${index}]`, part);
    }
  }
}

/** Joins a batch to a table. One batch in may make many out, so the kernel is resumable. */
export function probe(step: ProbeStep, input: Rows, context: StepContext): void {
  const { driver } = context;
  const { onMatch, afterChain, flagsTable } = BEHAVIOURS[step.type];
  const stopsAtFirst = onMatch === 'emitOnce' || onMatch === 'stop';
  const onlyFlags = onMatch === 'nothing' && !step.condition;
  const slot = step.matchedBefore;
  const before = slot === undefined ? undefined : { slot, ...columnAt(input.columns, slot) };
  const chains = chainsOf(step);
  const keyTerms = step.keys.map((key) => key.probe);
  const keys = asRows(input, materialize(driver, input, keyTerms));
  const directHead = step.condition || before || flagsTable ? undefined : chains.directHead;
  const table = tableOf(step);
  const isOneToOne =
    directHead &&
    driver.constant('isOneToOne', js`${table}.direct && ${stopsAtFirst || js`${table}.unique`}`);
  const candidates = chains.lookUp(driver, keys, afterChain !== 'never', isOneToOne);

  const tableFrame: Frame = { kind: 'run' };
  const paired = new Map([...input.columns, ...tableColumns(step, tableFrame)]);
  const survivors = new Survivors(driver, paired, context.isNeeded);
  const columns = new Map(survivors.columns);
  const marks =
    step.mark === undefined ? undefined : driver.scratch({ class: 'int8', nullable: false });
  if (marks && step.mark !== undefined)
    columns.set(step.mark, { ...marks, frame: { kind: 'run' } });

  function joinRow(
    code: Kernel,
    cursor: Cursor,
    pauseIf: (condition: Code) => void,
    budget: Code,
  ): void {
    const { candidate, match, found, emitted } = cursor;
    const position = code.constant('position', candidates.position(code, candidate));
    const pair = rowAt(code, paired, position, new Map([[tableFrame, match]]));
    const emit = () => {
      survivors.put(pair, emitted);
      if (marks) storeValue(code, marks, emitted, booleanValue(found));
      code.run(js`${emitted}++`);
    };
    const flagOf = (row: Code) =>
      js`${code.parameter('matched', js`${tableOf(step)}.matched`)}[${row}]`;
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
      pauseIf(js`${emitted} === ${BATCH_ROWS} || --${budget} === 0`);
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

  /** Where a row's first match is all that it has, or needs, there is no chain to walk. */
  function joinAtOnce(code: Kernel, headOf: (keys: Row) => Code, cursor: Code): Code {
    const emitted = code.variable('emitted', 0);
    code.assign(js`${code.share(cursor)}[0]`, 1);
    forEachRow(code, keys, (row, position) => {
      const head = headOf(row);
      const found = code.constant('found', js`+(${head} !== 0)`);
      survivors.put(rowAt(code, paired, position, new Map([[tableFrame, head]])), emitted);
      if (marks) storeValue(code, marks, emitted, booleanValue(found));
      const unmatched = onMatch === 'stop' ? js`${found} ^ 1` : 1;
      code.run(js`${emitted} += ${{ never: found, unmatched, always: 1 }[afterChain]}`);
    });
    return emitted;
  }

  const saved = driver.module.setup.constant('cursor', js`new Int32Array(3)`);
  driver.assign(js`${saved}[0]`, 0);
  driver.assign(js`${saved}[1]`, UNSTARTED);
  driver.nest(js`while (${saved}[0] < ${candidates.count})`, () => {
    const walk = driver.module.kernel('join', (code) => {
      const cursor = new Cursor(code, saved);
      const budget = code.variable('budget', PAIRS_PER_CALL);
      const end = code.parameter('count', candidates.count);
      code.breakable((pause) => {
        code.nest(js`for (; ${cursor.candidate} < ${end}; ${cursor.candidate}++)`, () => {
          joinRow(code, cursor, (condition) => code.when(condition, () => code.run(pause)), budget);
          code.assign(cursor.match, UNSTARTED);
        });
      });
      cursor.save();
      return cursor.emitted;
    });
    const atOnce =
      directHead &&
      driver.module.kernel('joinAtOnce', (code) => joinAtOnce(code, directHead, saved));
    const count = driver.constant(
      'count',
      isOneToOne && atOnce ? js`${isOneToOne} ? ${atOnce} : ${walk}` : walk,
    );
    driver.when(js`${count} > 0`, () => context.consume(driver, { count, columns }));
    driver.when(js`${saved}[0] < ${candidates.count}`, () => driver.run(js`yield`));
  });
}
