import { MASK_ROWS } from '../../../shared/runtime/masks/row-mask.ts';
import { BATCH_ROWS } from '../../../shared/vectors/vector.ts';
import { type FilterStep, slotsRead, type Term, weightOf } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import { type Columns, forEachRow, forEachRowUnrolled, type Rows } from '../tuples/rows.ts';
import { type IndexedFrame, Survivors } from '../tuples/survivors.ts';
import { evaluate } from '../values/evaluate.ts';
import { isTrue } from '../values/value.ts';
import { maskTestOf } from './mask-tests.ts';
import type { StepContext } from './operator.ts';

const MAX_UNROLLED_WEIGHT = 7;
/** Tests also run without them. */
const USES_MASKS = process.env.SHOAL_SIMD_FILTERS !== 'off';

function isShort(term: Term): boolean {
  const isTest = term.op === 'compare' || term.op === 'and' || term.op === 'keyFilter';
  return isTest && !term.costly && weightOf(term) <= MAX_UNROLLED_WEIGHT;
}

/** A predicate, and, if it thins its rows in place, when it has no more to drop. */
interface Pass {
  readonly predicate: Term;
  readonly isDone?: Code;
}

/** Counts the rows that key filters drop, apart from the others. */
type Tally = (predicate: Term, dropped: Code) => void;

export function filter(step: FilterStep, input: Rows, context: StepContext): void {
  const passes = step.predicates.map((predicate) => ({ predicate }));
  runPasses(passes, input, context, tallyOf(step, context));
}

/**
 * For a segment's first step: SIMD tests thin a long run of the source, and the rows that are left
 * go on in full batches. Gives false, and generates nothing, if no predicate has such a test.
 */
export function filterSource(step: FilterStep, source: Columns, context: StepContext): boolean {
  const { driver } = context;
  const { module } = driver;
  const tests = step.predicates.map((predicate) => maskTestOf(predicate, source));
  if (!USES_MASKS || !tests.some(Boolean)) return false;
  const tally = tallyOf(step, context);
  const frame = { kind: 'indexed', indexes: module.maskList() } as const;
  const mask = module.setup.constant('mask', js`new ${rt.RowMask}(${frame.indexes}, memory)`);
  // A new dictionary's entries are judged by the first rows, which a short run soon gets to.
  const hasEntries = step.predicates.some(({ op }) => op === 'perEntry');
  const size = driver.variable('size', hasEntries ? BATCH_ROWS : MASK_ROWS);
  const first = driver.variable('first', js`start`);
  driver.nest(js`for (; ${first} < end; ${first} += ${size}, ${size} = ${MASK_ROWS})`, () => {
    const rows = driver.constant('rows', js`Math.min(${size}, end - ${first})`);
    driver.run(js`${mask}.begin(${first}, ${rows})`);
    const passes: Pass[] = step.predicates.map((predicate) => ({ predicate }));
    const exact = new Set<Pass>();
    for (const at of inOrderOfCost(step.predicates)) {
      const [predicate, test] = [step.predicates[at], tests[at]];
      if (!test) continue;
      const before = predicate.op === 'keyFilter' && driver.constant('before', js`${mask}.kept`);
      if (test.mayLeaveSome) {
        passes[at] = { predicate, isDone: driver.constant('isDone', test.call(mask, module)) };
      } else {
        driver.run(test.call(mask, module));
        exact.add(passes[at]);
      }
      if (before) tally(predicate, js`${before} - ${mask}.kept`);
    }
    driver.run(js`${mask}.listRows()`);
    context.countDropped(js`${rows} - ${mask}.kept`);
    driver.when(js`${mask}.kept === 0`, () => driver.run(js`yield`));
    driver.forEachBatch(0, js`${mask}.kept`, (from, count) => {
      driver.run(js`${mask}.bringForward(${from}, ${count})`);
      const columns = new Map([...source].map(([slot, column]) => [slot, { ...column, frame }]));
      const left = passes.filter((pass) => !exact.has(pass));
      runPasses(left, { count, columns }, context, tally, frame);
    });
  });
  return true;
}

/** A key filter reads memory at random for each row, and so comes after the other mask tests. */
function inOrderOfCost(predicates: readonly Term[]): number[] {
  const costOf = (at: number) => +(predicates[at].op === 'keyFilter');
  return [...predicates.keys()].sort((a, b) => costOf(a) - costOf(b));
}

function tallyOf({ predicates }: FilterStep, { driver, report }: StepContext): Tally {
  if (!predicates.some(({ op }) => op === 'keyFilter')) return () => {};
  const total = driver.module.setup.variable('keyFiltered', 0);
  report(js`{ RowsPushedCondFiltered: ${total} }`);
  return ({ op }, dropped) => {
    if (op === 'keyFilter') driver.run(js`${total} += ${dropped}`);
  };
}

/** Selects without a branch: every row is written, and only one that passes is counted. */
function runPasses(
  passes: readonly Pass[],
  input: Rows,
  context: StepContext,
  tally: Tally,
  inPlace?: IndexedFrame,
): void {
  const { driver } = context;
  const output = passes.reduce((rows, { predicate, isDone }, index): Rows => {
    const stillTested = slotsRead(passes.slice(index + 1).map((pass) => pass.predicate));
    const isNeeded = (slot: number) => stillTested.has(slot) || context.isNeeded(slot);
    const survivors = new Survivors(driver, rows.columns, isNeeded, inPlace);
    const call = driver.module.kernel('filter', (code) => {
      const kept = code.variable('kept', 0);
      const isUnrolled = index === 0 && !isDone && isShort(predicate);
      (isUnrolled ? forEachRowUnrolled : forEachRow)(code, rows, (row) => {
        survivors.put(row, kept);
        code.run(js`${kept} += ${isTrue(evaluate(predicate, row))}`);
      });
      return kept;
    });
    const count = driver.constant('count', isDone ? js`${isDone} ? ${rows.count} : ${call}` : call);
    tally(predicate, js`${rows.count} - ${count}`);
    return { count, columns: survivors.columns };
  }, input);
  context.countDropped(js`${input.count} - ${output.count}`);
  driver.when(js`${output.count} > 0`, () => context.consume(driver, output));
}
